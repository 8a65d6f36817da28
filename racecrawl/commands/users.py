import argparse
import getpass
import sys

from scrapy.exceptions import UsageError

from racecrawl.cli import COMMAND_LINE, PlainCommand, complain
from racecrawl.items import InputError

_HELP = """\
  add NAME       let someone use the desk
  list
  passwd NAME    set a new password, and log the user out everywhere
  remove NAME

The password is asked for, or read as one line from standard input."""


class Command(PlainCommand):
    summary = "Add and remove the desk's users, and set their passwords"
    usage = f"ACTION [NAME]\n\n{_HELP}"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.operations import users
        from racecrawl.store.users import user_names

        match args:
            case ["add", name]:
                self.store.read(users.unused_name, name)
                print(f"Added the user {self.store.write(users.add_user, name, _new_hash(), COMMAND_LINE).name}")
            case ["passwd", name]:
                self.store.read(users.named_user, name)
                user = self.store.write(users.set_password, name, _new_hash(), COMMAND_LINE)
                print(f"Changed the password of {user.name}")
            case ["remove", name]:
                self.store.write(users.remove_user, name, COMMAND_LINE)
                print(f"Removed the user {users.plain_name(name)}")
            case ["list"] if names := self.store.read(user_names):
                print(*names, sep="\n")
            case ["list"]:
                complain("There are no users yet. Add one: racecrawl users add NAME")
            case _:
                raise UsageError("give one action and its NAME. A password is never an argument")


def _new_hash() -> str:
    from racecrawl.operations.users import MAX_PASSWORD, hash_password

    try:
        if not sys.stdin.isatty():
            return hash_password(sys.stdin.buffer.readline(8 * MAX_PASSWORD).decode("utf-8-sig").rstrip("\r\n"))
        password = getpass.getpass("Password: ")
        hashed = hash_password(password)
        if getpass.getpass("The same again: ") != password:
            raise InputError("The two passwords differ.")
    except UnicodeError:
        raise InputError("The password is not one line of UTF-8 text.") from None
    except (EOFError, KeyboardInterrupt):
        raise InputError("No password was given, so nothing was changed.") from None
    return hashed
