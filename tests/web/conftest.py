"""The site in this process (`app`, `client`), in a process of its own (`serve`), and in a browser (`page`)."""

import re
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

import pytest
from jinja2 import FileSystemBytecodeCache
from playwright.sync_api import expect, sync_playwright

from racecrawl.downloads.browser import system_browser
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.web import create_app
from racecrawl.web.context import Site

expect.set_options(timeout=30_000)  # as long as a click may take, for a busy machine


@pytest.fixture
def database(new_database, racecrawl):
    """The SQLite file that `racecrawl` uses. A module that wants both databases overrides this with `database_url`."""
    with new_database(racecrawl.database_url) as database:
        yield database


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def app(database, compiled_templates):
    environment = {"RACECRAWL_DATABASE_URL": database.url.render_as_string(hide_password=False)}
    app = create_app(Site(database, load_lexicon(), environment=environment))
    app.jinja_env.bytecode_cache = compiled_templates
    return app


@pytest.fixture
def client(app):
    """It asks for English."""
    client = app.test_client()
    client.environ_base["HTTP_ACCEPT_LANGUAGE"] = "en"
    return client


@dataclass
class Served:
    url: str  # with no slash at the end
    setup_link: str | None
    process: Popen
    log: Path  # its standard error


@pytest.fixture
def serve(racecrawl):
    """`serve(*arguments, env=…)` starts `racecrawl serve` on a free port, and returns once it listens."""

    def start(*args, **options):
        log = racecrawl.folder / "serve.log"
        with log.open("a") as errors:
            process = racecrawl.start("serve", "--port", 0, *args, stderr=errors, **options)
        printed = ""
        while "Ctrl+C" not in printed:
            line = process.stdout.readline()
            assert line, log.read_text()
            printed += line
        link = re.search(r"administrator.* (http\S+)", printed)
        return Served(re.search(r"Serving on (\S+)", printed)[1], link and link[1], process, log)

    return start


@pytest.fixture
def browser():
    # For one test only: while Playwright runs, no other test in this thread could start an event loop.
    with sync_playwright() as playwright:
        path = system_browser() or playwright.chromium.executable_path
        if not Path(path).exists():
            pytest.skip("needs Chromium: apt install chromium, or: playwright install chromium")
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """In English. A script error, or anything that the Content-Security-Policy blocks, fails the test."""
    page, problems = browser.new_page(locale="en"), []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
    yield page
    assert not problems
