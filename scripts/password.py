"""Gives a user of this folder's desk a new password, for an editor who has forgotten it and types no commands."""

import getpass
import os
import subprocess

from install import PYTHON, ROOT, refuse, say


def reset_password() -> None:
    if not (names := _users("list").split()):
        refuse("还没有用户。请双击 start.bat 创建管理员。", "There is no user yet. Start racecrawl to create one.")
    say(f"用户：{'、'.join(names)}", f"Users: {', '.join(names)}")
    name = names[0] if len(names) == 1 else input("用户名 User name: ").strip()
    say(
        "请输入新密码，至少 10 个字符。输入时不会显示。",
        "Type a new one, of 10 characters or more. It is hidden.",
    )
    password = getpass.getpass("新密码 New password: ")
    if getpass.getpass("再输入一次 The same again: ") != password:
        refuse("两次输入的密码不一致，密码没有更改。", "The two passwords differ, so nothing was changed.")
    _users("passwd", name, typed=password)
    say("密码已更改，请用新密码登录。", "The password is changed. Log in with the new one.")


def _users(*arguments: str, typed: str = "") -> str:
    command = [PYTHON, "-m", "racecrawl", "users", *arguments]
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run(command, cwd=ROOT, env=environment, input=typed, capture_output=True, encoding="utf-8")
    if done.returncode:
        refuse("密码没有更改。请检查用户名和密码的长度，再试一次。", done.stderr.strip())
    return done.stdout
