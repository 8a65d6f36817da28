"""The review desk, at /admin."""

from flask import Flask


def install(app: Flask) -> None:
    pass
