"""Rebuilds the shipped weights from nothing: python -m racecrawl.training FOLDER..."""

import argparse
import sys
from pathlib import Path

from racecrawl import extract
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import InputError
from racecrawl.training.examples import read_whole
from racecrawl.training.learning import Learner


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m racecrawl.training", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="holds a labels.jsonl")
    folders, lexicon = parser.parse_args().folders, load_lexicon()
    try:
        examples = [each for folder in folders for each in read_whole(folder, lexicon)]
    except InputError as error:
        sys.exit(str(error))
    for name, model in Learner(examples, lexicon).fit().items():
        path = Path(extract.__file__).parent / "weights" / f"{name}.json"
        path.write_bytes(model.dumps().encode())
        print(f"{path}: {sum(map(len, model.columns.values()))} weights")


if __name__ == "__main__":
    main()
