import argparse
import getpass
import sys

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, complain
from racecrawl.items import InputError

_HELP = """\
  add NAME       let someone use the desk
  list
  passwd NAME    set a new password, and log the user out everywhere
  remove NAME

The password is asked for, or read as one line from standard input."""
_NAMES_TAKEN = {"add": 1, "list": 0, "passwd": 1, "remove": 1}
# Who did it, in the desk's activity. No user can have this name.
_ACTOR = "(command line)"


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Add and remove the desk's users, and set their passwords"

    def long_desc(self) -> str:
        return ""

    def syntax(self) -> str:
        return f"ACTION [NAME]\n\n{_HELP}"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        action, *names = args or [""]
        if _NAMES_TAKEN.get(action) != len(names):
            raise UsageError("give one action and its NAME. A password is never an argument")
        with self.database() as self.store:
            getattr(self, f"_{action}")(*names)

    def _add(self, name: str) -> None:
        from racecrawl.operations.users import add_user, unused_name

        self.store.read(unused_name, name)
        print(f"Added the user {self.store.write(add_user, name, _new_hash(), _ACTOR).name}")

    def _passwd(self, name: str) -> None:
        from racecrawl.operations.users import named_user, set_password

        self.store.read(named_user, name)
        print(f"Changed the password of {self.store.write(set_password, name, _new_hash(), _ACTOR).name}")

    def _remove(self, name: str) -> None:
        from racecrawl.operations.users import plain_name, remove_user

        self.store.write(remove_user, name, _ACTOR)
        print(f"Removed the user {plain_name(name)}")

    def _list(self) -> None:
        from racecrawl.store.users import user_names

        if names := self.store.read(user_names):
            print(*names, sep="\n")
        else:
            complain("There are no users yet. Add one: racecrawl users add NAME")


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
