"""Errors as plain pages, never as tracebacks."""

from flask import Flask


def install(app: Flask) -> None:
    pass
