"""Installs racecrawl into .venv, for start.bat and make. `install.py dev` adds the development tools.

It needs only the standard library, and an old Python can run it far enough to be told so.
"""

import hashlib
import sqlite3
import subprocess
import sys
import venv
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

_NEEDED = (3, 11)
_STAMP = VENV / "installed"
_UNFINISHED = VENV / "unfinished"
_WHEELS_ONLY = "onnxruntime,opencv-python-headless,zxing-cpp"


def say(chinese: str, english: str) -> None:
    print(chinese, english, sep="\n", file=sys.stderr, flush=True)


def refuse(chinese: str, english: str) -> None:
    say(chinese, english)
    sys.exit(1)


def is_installed() -> bool:
    return _STAMP.exists() and _STAMP.read_text("ascii") == _fingerprint() and _runs("-c", "import scrapy")


def install(*, dev: bool = False, quiet: bool = False) -> None:
    try:
        (ROOT / "build").mkdir(exist_ok=True)
        # SQLite has the standard library's only lock that works on every system and ends with its holder.
        with closing(sqlite3.connect(ROOT / "build/install.lock", timeout=0)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                refuse("另一个窗口正在安装，请等它完成。", "Another window is installing. Wait for it to finish.")
            _install(dev, ["--quiet"] if quiet else [])
    except (OSError, sqlite3.Error, subprocess.CalledProcessError) as error:
        refuse(
            f"无法在 {ROOT} 安装（{error}）。请关闭正在运行的 racecrawl，并确认这个文件夹可以写入。",
            f"Cannot install in {ROOT} ({error}). Close a running racecrawl, and check that the folder is writable.",
        )


def _install(dev: bool, options: list) -> None:
    if _UNFINISHED.exists() or not _runs("-c", "pass"):
        _create()
    say("正在安装，需要联网，第一次要几分钟……", "Installing. This needs the network, and takes minutes the first time…")
    if not _runs("-m", "pip", "--version") and not _runs("-m", "ensurepip", "--default-pip"):
        refuse(
            "这个 Python 缺少 pip。Debian 或 Ubuntu 上请安装 python3-venv，其他系统请重新安装 Python。",
            "This Python lacks pip. On Debian or Ubuntu install python3-venv, and elsewhere install Python again.",
        )
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *options]
    if subprocess.call([*pip, "-e", ".[dev]" if dev else "."], cwd=ROOT):
        refuse(
            "安装没有完成，原因见上。请检查网络和磁盘空间后再启动一次。文件夹路径很长时，请把它移到短一些的位置。",
            "The install did not finish: see above. Check the network and the free space, and start again. "
            "If the folder's path is long, move it to a shorter one.",
        )
    if not dev and subprocess.call([*pip, "--only-binary", _WHEELS_ONLY, "-e", ".[ocr]"], cwd=ROOT):
        say(
            "文字识别（OCR）未能安装。海报和扫描件会被标出，但不会被读取。其他功能不受影响。",
            "OCR could not be installed. Posters and scans will be flagged, and not read.",
        )
    _STAMP.write_text(_fingerprint(), "ascii")
    _UNFINISHED.unlink(missing_ok=True)


def _create() -> None:
    """Afresh, since pip takes a package that was half unpacked for a whole one."""
    if sys.version_info < _NEEDED:
        refuse(
            "需要 Python 3.11 或更新版本。请指定一个：make PYTHON=python3.11",
            "racecrawl needs Python 3.11 or later. Name one: make PYTHON=python3.11",
        )
    venv.create(VENV, clear=True, symlinks=sys.platform != "win32")
    _UNFINISHED.touch()


def _fingerprint() -> str:
    """With the folder's own path, which the installed programs hold."""
    parts = [bytes(ROOT), *((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def _runs(*arguments: str) -> bool:
    return PYTHON.exists() and not subprocess.run([str(PYTHON), *arguments], capture_output=True).returncode


if __name__ == "__main__":
    install(dev=sys.argv[1:] == ["dev"], quiet=True)
