"""The public site: published contests only."""

from flask import Flask


def install(app: Flask) -> None:
    pass
