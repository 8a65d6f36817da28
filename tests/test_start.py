"""The start scripts, in a folder with stand-ins for pip, systemctl and racecrawl. tests/wine runs start.bat itself."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib import import_module

import pytest

from racecrawl.operations import users
from tests.support.processes import ROOT, plain_environment

PIP = "import os, sys; print('pip', sys.argv[-1]); sys.exit(sys.argv[-1] == os.environ.get('FAILING'))"
SERVED = "racecrawl serve --port 8000-8009 --open"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "竞赛 100%"
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    for name in ("pyproject.toml", "requirements.txt"):
        (folder / name).touch()
    return folder


@pytest.fixture
def start(folder, tmp_path):
    (tmp_path / "pip.py").write_text(PIP)
    (tmp_path / "scrapy.py").touch()
    (tmp_path / "racecrawl.py").write_text("import sys; print('racecrawl', *sys.argv[1:])")
    (tmp_path / "systemctl").write_text('#!/bin/sh\necho systemctl "$@"\n')
    (tmp_path / "systemctl").chmod(0o755)
    places = dict.fromkeys(("PYTHONPATH", "PATH", "HOME", "XDG_CONFIG_HOME"), str(tmp_path))

    def start(*arguments, folder=folder, **env):
        command = [sys.executable, folder / "scripts/start.py", *arguments]
        env = plain_environment() | places | env
        return subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return start


def test_it_installs_once_and_again_when_the_needs_change_or_the_folder_moves(start, folder):
    installed = ["pip .", "pip .[ocr]", SERVED]
    assert start().stdout.splitlines() == installed
    assert start().stdout.splitlines() == [SERVED]
    (folder / "requirements.txt").write_text("more")
    assert start().stdout.splitlines() == installed
    assert start(folder=folder.rename(folder.with_name("moved"))).stdout.splitlines() == installed


def test_a_half_made_install_is_made_again_and_ocr_is_optional(start, folder):
    failed = start(FAILING=".")
    assert failed.returncode == 1 and "安装没有完成" in failed.stderr and SERVED not in failed.stdout
    (leftover := folder / ".venv/half-unpacked").touch()
    again = start(FAILING=".[ocr]")
    assert SERVED in again.stdout and "OCR could not be installed" in again.stderr
    assert not leftover.exists()


def test_a_second_start_leaves_an_install_under_way_alone(start, folder):
    (folder / "build").mkdir()
    with closing(sqlite3.connect(folder / "build/install.lock")) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        assert "Another window is installing" in start().stderr
    assert not (folder / ".venv").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="systemd")
def test_it_is_registered_with_systemd_and_taken_off_again(start, folder, tmp_path):
    unit = tmp_path / "systemd/user/racecrawl.service"
    assert start("--autostart", "on").stdout.splitlines()[-1] == "systemctl --user enable racecrawl.service"
    assert f"WorkingDirectory={folder}%\n" in unit.read_text("utf-8")
    assert start("--autostart", "off").stdout == "systemctl --user disable racecrawl.service\n"
    assert not unit.exists()
    assert start("--autostart", "off").returncode == 0


def test_batch_files_have_the_line_endings_that_cmd_needs():
    for path in (ROOT / "start.bat", *ROOT.glob("scripts/*.bat")):
        data = path.read_bytes()
        assert data.startswith(b"@echo off\r\n") and data.count(b"\n") == data.count(b"\r\n"), path


@pytest.mark.slow
def test_a_forgotten_password_is_reset_with_no_command(racecrawl, new_database, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    script = import_module("password")
    monkeypatch.setattr(script, "PYTHON", sys.executable)
    monkeypatch.setenv("RACECRAWL_DATABASE_URL", racecrawl.database_url)
    typed = iter(["新的密码有十个字以上 1", "mistyped", *["新的密码有十个字以上 2"] * 2])
    monkeypatch.setattr("getpass.getpass", lambda prompt: next(typed))
    with new_database(racecrawl.database_url) as database:
        database.write(users.add_user, "竞赛办", users.hash_password("the forgotten one"), "test")
        with pytest.raises(SystemExit):
            script.reset_password()
        assert "密码没有更改" in capsys.readouterr().err
        script.reset_password()
        assert users.authenticate(database, "竞赛办", "新的密码有十个字以上 2")
