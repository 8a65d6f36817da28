import argparse

from racecrawl.cli import PlainCommand, run_number


class Command(PlainCommand):
    pauses = True

    def short_desc(self) -> str:
        return "Pause the running crawls, or one of them"

    def syntax(self) -> str:
        return "[RUN]"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.operations.runs import set_paused

        with self.database() as database:
            for run_id in database.write(set_paused, run_number(args), self.pauses):
                print(f"Run {run_id} {'pauses' if self.pauses else 'goes on'} within a second.")
