from racecrawl.commands import pause


class Command(pause.Command):
    pauses = False
    summary = "Let the paused crawls go on, or one of them"
