"""Two mistakes with which a job on Scrapyd would seem to work."""

import logging
import sys
from pathlib import Path

from scrapy.settings import BaseSettings

import racecrawl
from racecrawl.items import InputError
from racecrawl.store.address import parse_url

logger = logging.getLogger(__name__)


def check_scrapyd_job(settings: BaseSettings) -> None:
    if "scrapyd" not in sys.modules:  # its runner starts every job
        return
    _check_egg_runs()
    if settings.getbool("RACECRAWL_STORE"):
        _check_database(settings["RACECRAWL_DATABASE_URL"])


def _check_egg_runs() -> None:
    """Scrapyd puts the egg last on the path."""
    home = Path(racecrawl.__file__).resolve().parent.parent
    eggs = [Path(each).resolve() for each in sys.path if each.endswith(".egg")]
    if eggs and home != eggs[-1]:
        raise InputError(
            f"The copy of racecrawl in {home} would run in place of the deployed egg. Uninstall it "
            "(pip uninstall racecrawl), and start Scrapyd outside the project's folder."
        )
    logger.info("Running from %s", home)


def _check_database(given: str | None) -> None:
    url = parse_url(given)
    if url.drivername == "sqlite" and not Path(str(url.database)).is_absolute():
        raise InputError(
            "A job on Scrapyd needs RACECRAWL_DATABASE_URL, or it would fill a file that nobody reads. "
            "Set it in Scrapyd's environment, to MySQL or to an absolute path such as sqlite:////srv/racecrawl.db."
        )
