"""What start.bat runs: installs what is missing, serves, and opens the browser."""

import argparse
import subprocess
import sys

from autostart import set_autostart
from install import PYTHON, ROOT, install, is_installed, say
from password import reset_password

_PORTS = "8000-8009"  # some printing and accounting programs take 8000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `racecrawl serve`.")
    parser.add_argument("--no-open", action="store_true", help="leave the browser alone")
    parser.add_argument("--autostart", choices=["on", "off"], help="only say whether it starts with the computer")
    parser.add_argument("--reset-password", action="store_true", help="only give a user a new password")
    options, rest = parser.parse_known_args()
    if options.autostart != "off" and not is_installed():
        install()
    if options.autostart:
        set_autostart(options.autostart == "on")
        return 0
    if options.reset_password:
        reset_password()
        return 0
    say(
        "正在启动。请不要关闭这个窗口（可以最小化）：关闭后，网站和每天的抓取都会停止。",
        "Starting. Leave this window open, or minimise it: closing it stops the site and the daily crawl.",
    )
    arguments = ["--port", _PORTS, *([] if options.no_open else ["--open"]), *rest]
    if status := subprocess.call([PYTHON, "-m", "racecrawl", "serve", *arguments], cwd=ROOT):
        say(
            "racecrawl 已停止，原因见上。如果像是安装损坏，请删除 .venv 文件夹后再启动，数据不会丢失。",
            "racecrawl has stopped: see above. If the install looks damaged, delete the folder .venv and start again. "
            "No data is lost by that.",
        )
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(0)
