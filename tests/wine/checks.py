"""start.bat and the office's routine, with Windows's Python under Wine. `make test-wine` runs these, in order.

The boards and the browser that shows the desk run outside Wine.
"""

import asyncio
import json
import os
import resource
import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from racecrawl.downloads.browser import system_browser
from tests.crawl.test_rendering import APP, add_app_page
from tests.support.certificates import Certificate
from tests.support.cli import IMPATIENT
from tests.support.documents import pdf
from tests.support.pages import add_board, article, board, call_for, subject_title
from tests.support.posters import drawn, saved
from tests.support.processes import ROOT, plain_environment
from tests.support.waiting import wait_for
from tests.web.accounts import NAME, PASSWORD

HOME = Path(os.environ.get("RACECRAWL_TEST_WINE", ROOT / "build/wine"))
FOLDER = HOME / "prefix/drive_c/竞赛 办公室 (2)"
PYTHON = r".venv\Scripts\python.exe"
ENVIRONMENT = {
    **{name: value for name, value in plain_environment().items() if not name.startswith(("SSL_", "PIP_", "PYTHON"))},
    "LC_ALL": "zh_CN.UTF-8",  # code page 936, as in a Chinese office
    "LOCPATH": str(HOME / "locales"),
    "WINEPREFIX": str(HOME / "prefix"),
    "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",  # numpy needs the C runtime that comes with Python
    "WINEDEBUG": "-all",
    "WINEPATH": f"Z:{HOME}/store",
    "PLAYWRIGHT_NODEJS_PATH": f"Z:{HOME}/node/node.exe",
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": f"Z:{HOME}/wheels",
    "PIP_COMPILE": "0",
}


START = ("cmd", "/c", "call", rf"C:\{FOLDER.name}\start.bat")
TRUST = """import sys, win32crypt as c
c.CertOpenStore(10, 0, None, 0x20000, "Root").CertAddEncodedCertificateToStore(1, bytes.fromhex(sys.argv[1]), 3)"""


def spawn(*command, **env):
    """With pipes, since Python cannot start on the other kinds of file that Wine passes on."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(["wine", *command], env=ENVIRONMENT | env, cwd=FOLDER, **pipes)


def wine(*command, **env):
    process = spawn(*command, **env)
    printed = process.communicate(timeout=1800)[0]
    return process.returncode, printed


def racecrawl(*arguments, **env):
    status, printed = wine(PYTHON, "-m", "racecrawl", *arguments, **env)
    assert status == 0 and b"Traceback" not in printed, printed.decode("gbk", "replace")
    return printed.decode(errors="replace")


def crawl(seeds, *arguments, **env):
    return racecrawl("crawl", "race", "-a", f"seeds={seeds}", *IMPATIENT, *arguments, **env)


def notices():
    racecrawl("export", "--notices", "-o", "通知.jsonl")
    return {each["url"]: each for each in map(json.loads, (FOLDER / "通知.jsonl").read_bytes().splitlines())}


def opened():
    return (HOME / "opened").read_text().split()


def switch_off():
    """Ends the programs of this prefix, as a power cut would."""
    subprocess.call(["wineserver", "--kill"], env=ENVIRONMENT)
    subprocess.call(["wineserver", "--wait"], env=ENVIRONMENT)


def switch_on():
    """Wine's services would otherwise start with the first command, and keep its pipes open."""
    subprocess.check_call(["wineserver", "--persistent"], env=ENVIRONMENT)
    subprocess.check_call(["wine", "cmd", "/c", "exit"], env=ENVIRONMENT, stdout=subprocess.DEVNULL)


@contextmanager
def started(**env):
    """Gives the address that the browser was opened on."""
    process, printed = spawn(*START, **env), []
    reader = threading.Thread(target=lambda: printed.append(process.communicate()[0]))
    reader.start()
    try:
        wait_for(lambda: opened() or printed, 1800)
        assert not printed, printed[0].decode("gbk", "replace")
        yield opened()[0]
    finally:
        switch_off()
        reader.join()
    assert b"Traceback" not in printed[0], printed[0].decode("gbk", "replace")


def set_up(page, link):
    """Returns the desk's address."""
    page.goto(link)
    page.locator("[name=name]").fill(NAME)
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create and log in").click()
    return link.partition("/setup/")[0]


@pytest.fixture(scope="module", autouse=True)
def project():
    subprocess.check_call([ROOT / "tests/wine/prepare.sh", HOME])
    for name in ("racecrawl", "scripts"):
        shutil.rmtree(FOLDER / name, ignore_errors=True)
        shutil.copytree(ROOT / name, FOLDER / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("start.bat", "pyproject.toml", "requirements.txt", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, FOLDER)


@pytest.fixture(autouse=True)
def computer():
    switch_off()
    shutil.rmtree(FOLDER / "data", ignore_errors=True)
    (HOME / "opened").write_text("")
    (programs := next(HOME.glob("prefix/drive_c/users/*/AppData/Local")) / "Programs/Python").mkdir(0o777, True, True)
    (installed := programs / "Python312").unlink(missing_ok=True)
    installed.symlink_to(HOME / "python")  # off the PATH, where the installer leaves it
    switch_on()
    yield installed
    switch_off()


def test_with_only_the_stores_placeholder_it_says_how_to_get_python(computer):
    computer.unlink()
    status, printed = wine(*START)
    assert status == 1 and b"python.org/downloads" in printed


def test_a_half_made_install_is_made_again():
    shutil.rmtree(FOLDER / ".venv", ignore_errors=True)
    status, printed = wine(*START, PIP_FIND_LINKS="")
    assert status == 1 and "安装没有完成".encode("gbk") in printed
    with started() as link:
        assert "/admin/setup/" in link


def test_the_desk_and_the_timer_over_https(page, make_site, tmp_path):
    root = Certificate()
    site = make_site(tls=Certificate(root, "127.0.0.1").context(tmp_path))
    rows = [(site.add(f"/info/{number}.htm", call_for(number)), subject_title(number)) for number in range(4)]
    racecrawl("sources", "add", site.add("/notices/", board(rows[:3])))
    status, printed = wine(PYTHON, "-m", "racecrawl", "crawl", "--all")
    assert status == 1 and b"certificate" in printed
    assert wine(PYTHON, "-c", TRUST, root.der.hex()) == (0, b"")

    with started(RACECRAWL_SCHEDULE="* * * * *") as link:
        desk = set_up(page, link)

        def is_listed(title):
            page.wait_for_timeout(1000)
            return page.goto(desk).ok and title in page.content()

        wait_for(lambda: is_listed(rows[0][1]), 600)
        wait_for(lambda: list(FOLDER.glob("data/backups/*.db")), 600)
        site.add("/notices/", board(rows))
        wait_for(lambda: is_listed(rows[3][1]), 600)

        assert wine(*START)[0] == 0  # a second double click
        assert wait_for(lambda: opened()[1:]) == [desk]
        assert page.request.get(desk.replace("/admin", "/static/desk.js")).headers["content-type"].count("javascript")


def test_a_crawl_is_started_and_stopped_at_the_desk(page, site):
    racecrawl("sources", "add", add_board(site, 500))
    with started() as link:
        page.goto(runs := f"{set_up(page, link)}/runs")
        page.get_by_role("button", name="Crawl all now").first.click()
        wait_for(lambda: len(site.log) > 3, 600)
        page.goto(runs)
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Stop").click()
        wait_for(lambda: json.loads(racecrawl("report", "--json"))["ended_at"], 600)
        assert len(site.log) < 500


def test_workers_read_pages_and_files_and_the_results_are_exported(site):
    lines = [
        "关于举办第三届程序设计大赛的通知",
        "各学院：学校决定举办本次比赛，现将有关事项通知如下。",
        "报名截止时间：2031年6月9日。",
    ]
    site.add("/a.pdf", pdf(lines), content_type="application/pdf")
    seed = site.add("/info/1.htm", article(deadline="见附件", extra='<a href="/a.pdf">附件：比赛通知.pdf</a>'))
    (FOLDER / "网站 列表.txt").write_text(seed, "gbk")
    archives = {"RACECRAWL_MIRROR_DIR": r"data\镜像", "RACECRAWL_WARC_DIR": r"data\存档"}
    crawl(rf"C:\{FOLDER.name}\网站 列表.txt", RACECRAWL_WORKERS="2", **archives)
    assert notices()[seed]["deadline"] == "2031-06-09"
    for command in ("export -o 竞赛.xlsx", "import 竞赛.xlsx", "status", "roundup"):
        racecrawl(*command.split())
    for folder in archives.values():
        racecrawl("import", folder)
    assert "程序设计大赛" in racecrawl("digest")


def test_a_poster_is_read():
    (FOLDER / "海报.png").write_bytes(saved(drawn()))
    assert '"deadline": "2031-05-20"' in racecrawl("extract", "海报.png", RACECRAWL_OCR="1")


def test_600_hosts_stay_connected_at_once():
    """This Python takes more sockets than python.org's 512, so tests/crawl/test_windows.py imitates that limit."""
    body = article().replace("href", "id").replace("src", "id").encode()
    reply = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)

    async def answer(reader, writer):
        with suppress(asyncio.IncompleteReadError, OSError):
            while await reader.readuntil(b"\r\n\r\n"):
                writer.write(reply)

    async def run():
        hosts = [f"127.0.{1 + number // 200}.{1 + number % 200}" for number in range(600)]
        server = await asyncio.start_server(answer, hosts, 0)
        seeds = ["http://{}:{}/info/1.htm".format(*each.getsockname()) for each in server.sockets]
        (FOLDER / "seeds.txt").write_text("\n".join(seeds))
        await asyncio.to_thread(crawl, "seeds.txt")
        server.close()

    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    asyncio.run(run())
    assert len(notices()) == 600


def test_windows_playwright_renders_with_a_chromium_outside_wine(site, tmp_path):
    site.add("/app.js", APP, content_type="text/javascript")
    seed, announced = add_app_page(site, "/info/1.htm", article()), tmp_path / "DevToolsActivePort"
    options = ["--headless", "--no-sandbox", "--remote-debugging-port=0", f"--user-data-dir={tmp_path}"]
    options += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with subprocess.Popen([system_browser(), *options]) as chromium:
        try:
            port = wait_for(lambda: announced.exists() and announced.read_text().split())[0]
            options = f"-a seeds={seed} -a render=1 -s PLAYWRIGHT_CDP_URL=http://127.0.0.1:{port}"
            # Node cannot write its errors to a pipe of Linux.
            status, _ = wine("cmd", "/c", f"{PYTHON} -m racecrawl crawl race {options} 2>log")
            assert status == 0, (FOLDER / "log").read_text("gbk", "replace")
        finally:
            chromium.terminate()
    assert notices()[seed]["deadline"] == "2031-05-20"


def test_it_starts_with_the_computer_until_it_is_told_not_to():
    query = ("reg", "query", r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run", "/v", "racecrawl")
    try:
        assert wine("cmd", "/c", r"scripts\autostart-on.bat")[0] == 0
        subprocess.check_call(["wineboot"], env=ENVIRONMENT, stdout=subprocess.DEVNULL)  # runs what a login runs
        wait_for(lambda: list(FOLDER.glob("data/*-locks/serve-*")), 600)
        assert b"Already serving" in wine(*START)[1]
    finally:
        assert wine("cmd", "/c", r"scripts\autostart-off.bat")[0] == 0
    assert wine(*query)[0] == 1
