"""Tunes the garbage collector of a long-lived process."""

import gc


def collect_less() -> None:
    """By default, the garbage collector runs many times for each page, and at times walks every imported module."""
    gc.freeze()
    gc.set_threshold(20_000)
