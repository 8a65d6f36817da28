"""Makes the pictures of the editor's guide and of the README again: `make screenshots`.

It works through the desk in Chromium, from an empty folder, on the built-in sample. It needs a Chinese font,
and for dates in Chinese order Chromium's translations (Debian's chromium-l10n).
"""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from racecrawl.downloads.browser import system_browser
from racecrawl.sample.pages import BOARD, html_pages
from racecrawl.web.desk.guide import FOLDER as GUIDE

README = Path(__file__).resolve().parents[1] / "docs/images"
PROGRAMMING = "第十二届“青岚杯”大学生程序设计竞赛"
PHOTOGRAPHY = "“城市的光”摄影大赛"
_WIDTH = 1100


class Editor:
    def __init__(self, page: Page) -> None:
        self.page = page

    def press(self, words: str) -> None:
        self.page.get_by_role("button", name=re.compile(f"^{words}")).first.click()

    def go(self, words: str) -> None:
        self.page.get_by_role("link", name=re.compile(words)).first.click()

    def fill(self, label: str, text: str) -> None:
        self.page.get_by_label(label).first.fill(text)

    def wait_for(self, words: str) -> None:
        expect(self.page.locator("main")).to_contain_text(words, timeout=300_000)

    def shoot(self, name: str, height: int, folder: Path = GUIDE) -> None:
        """The top of the page, in few colours, which makes the file a third of the size."""
        self.page.wait_for_load_state("networkidle")
        self.page.mouse.move(0, 0)
        shot = self.page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": _WIDTH, "height": height})
        picture = Image.open(BytesIO(shot)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
        picture.save(folder / f"{name}.png", optimize=True)
        print(folder / f"{name}.png")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def first_run(editor: Editor) -> None:
    editor.fill("用户名", "竞赛办")
    editor.fill("密码", "only for pictures")
    editor.fill("再输入一次", "only for pictures")
    editor.press("创建并登录")
    editor.fill("网站名称", "青岚大学竞赛信息")
    editor.press("下一步")
    editor.shoot("first-run", 700)
    editor.press("试用示例")
    editor.press("抓取示例")
    editor.wait_for("首次抓取完成")
    editor.press("去审核")


def review(editor: Editor) -> None:
    editor.shoot("queue", 900)
    editor.go(PROGRAMMING)
    editor.shoot("review", 800)
    editor.go("English")
    editor.shoot("desk", 760, README)
    editor.go("中文")
    editor.go("^待审$")
    editor.page.get_by_label("全部", exact=True).check()
    editor.press("发布$")
    editor.go("^竞赛速递$")
    editor.shoot("roundup", 640)
    editor.go("^公开网站$")
    editor.shoot("site", 760)
    editor.go("English")
    editor.shoot("site", 760, README)
    editor.go("中文")
    editor.go("^编辑入口$")


def paste(editor: Editor) -> None:
    def read(message: str) -> None:
        editor.go("^待审$")
        editor.go("^添加赛事$")
        editor.fill("粘贴微信", message)
        editor.press("读取并填表")
        editor.wait_for("尚未保存")

    day = date.today() + timedelta(days=100)
    when = f"{day.year}年{day.month}月{day.day}日"
    read(f"@所有人 第三届青岚大学书法大赛开始报名啦！全校本科生均可参加，{when}报名截止。主办单位：青岚大学团委。")
    editor.shoot("add", 720)
    read(f"关于{PHOTOGRAPHY}延期的通知\n{PHOTOGRAPHY}投稿截止时间延长至{when}。")
    editor.press("就是这项")
    editor.shoot("change", 620)


def look_around(editor: Editor) -> None:
    editor.go("^为什么没有它")
    editor.fill("赛事名称", "明辨杯")
    editor.press("查询")
    editor.shoot("why", 500)
    editor.go("^赛事系列$")
    editor.shoot("series", 560)
    editor.go("^设置$")
    editor.shoot("settings", 900)


def add_source(editor: Editor, board: str) -> None:
    editor.go("^来源$")
    editor.fill("添加来源", board)
    editor.press("预览")
    editor.wait_for("第一页有")
    editor.shoot("source", 800)


@contextmanager
def desk(folder: str) -> Iterator[str]:
    """A server with a database of its own. Gives the link that creates the administrator."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RACECRAWL_")}
    command = [sys.executable, "-m", "racecrawl", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.split()[-1] for line in server.stdout or () if "/setup/" in line)
        finally:
            server.terminate()


@contextmanager
def sample_board(folder: str) -> Iterator[str]:
    """The sample as a site on this machine, since only a real address can be a source."""
    for path, html in html_pages(date.today()).items():
        file = Path(folder, re.sub("/$", "/index.html", path).lstrip("/"))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(html, "utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{BOARD}"
        server.shutdown()


def main() -> None:
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as data,
        TemporaryDirectory() as site,
        desk(data) as link,
        sample_board(site) as board,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=system_browser(), env={**os.environ, "LANGUAGE": "zh_CN"})
        editor = Editor(browser.new_page(locale="zh-CN", viewport={"width": _WIDTH, "height": 900}))
        editor.page.goto(link)
        first_run(editor)
        review(editor)
        paste(editor)
        look_around(editor)
        add_source(editor, board)


if __name__ == "__main__":
    main()
