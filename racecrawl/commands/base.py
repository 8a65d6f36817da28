from racecrawl.cli import PlainCommand

__all__ = ["PlainCommand"]
