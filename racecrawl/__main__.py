"""`racecrawl X` is `scrapy X` with this project's settings, from any folder."""

import os

from scrapy.cmdline import execute

from racecrawl.crawl.internals import rename_command_line


def main() -> None:
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "racecrawl.settings")
    rename_command_line("racecrawl")
    execute()


if __name__ == "__main__":
    main()
