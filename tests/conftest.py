import gc
import os

import pytest
from hypothesis import HealthCheck, settings

# No test trusts a public authority, and PyMySQL would load them all for every connection.
os.environ["SSL_CERT_FILE"] = os.devnull

pytest_plugins = ["tests.support.cli", "tests.support.sites", "tests.support.databases"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="kill a crawl of 2,000 notices twenty times")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Crawls spend a third of their time waiting for timers and commits."""
    return (os.cpu_count() or 1) * 3 // 2


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks every imported module


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every server and browser, so a skip there hides a fault."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI: {report.longrepr}"
    return report
