"""Has this folder's racecrawl start when its user logs in, or no longer. It needs no administrator."""

import os
import plistlib
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from install import PYTHON, ROOT, refuse, say

_NAME = "racecrawl"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_UNIT = """[Unit]
Description=racecrawl

[Service]
WorkingDirectory={folder}
ExecStart=/usr/bin/env .venv/bin/python -m racecrawl serve
Restart=on-failure
RestartSec=30

[Install]
WantedBy=default.target
"""


def set_autostart(is_on: bool) -> None:
    try:
        {"win32": _windows, "darwin": _launchd}.get(sys.platform, _systemd)(is_on)
    except (OSError, subprocess.CalledProcessError) as error:
        refuse(f"未能更改开机启动（{error}）。", f"Could not change what starts with the computer ({error}).")
    if is_on:
        say("从下次登录这台电脑起，racecrawl 会自动启动。", "From your next login on, racecrawl starts by itself.")
    else:
        say("racecrawl 不再自动启动。", "racecrawl no longer starts by itself.")


def _windows(is_on: bool) -> None:
    import winreg

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
        if is_on:
            command = rf'cmd /c start "{_NAME}" /min /d "{ROOT}" cmd /c .\start.bat --no-open'
            winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, command)
        else:
            with suppress(FileNotFoundError):
                winreg.DeleteValue(key, _NAME)


def _launchd(is_on: bool) -> None:
    path = Path.home() / f"Library/LaunchAgents/{_NAME}.plist"
    if is_on:
        command = [str(PYTHON), "-m", "racecrawl", "serve"]
        agent = {"Label": _NAME, "ProgramArguments": command, "WorkingDirectory": str(ROOT), "RunAtLoad": True}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(plistlib.dumps(agent))
    else:
        path.unlink(missing_ok=True)


def _systemd(is_on: bool) -> None:
    path = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", f"systemd/user/{_NAME}.service")
    if is_on:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_UNIT.format(folder=str(ROOT).replace("%", "%%")), "utf-8")
        subprocess.check_call(["systemctl", "--user", "enable", path.name])
    elif path.exists():
        subprocess.check_call(["systemctl", "--user", "disable", path.name])
        path.unlink()
