import argparse

from racecrawl.cli import PlainCommand, run_number


class Command(PlainCommand):
    pauses = True
    summary = "Pause the running crawls, or one of them"
    usage = "[RUN]"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.operations.runs import set_paused

        for run_id in self.store.write(set_paused, run_number(args), self.pauses):
            print(f"Run {run_id} {'pauses' if self.pauses else 'goes on'} within a second.")
