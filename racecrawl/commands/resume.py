from racecrawl.commands import pause


class Command(pause.Command):
    pauses = False

    def short_desc(self) -> str:
        return "Let the paused crawls go on, or one of them"
