"""Scores the reader on folders of labels, with each institution left out of its own training.

python benchmarks/reader.py FOLDER... [--apart SITE...]
"""

import argparse
import sys
from itertools import pairwise
from pathlib import Path

from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import InputError
from racecrawl.training.examples import institution_of, read_whole
from racecrawl.training.folds import FOLDS
from racecrawl.training.learning import Learner
from racecrawl.training.scoring import MEASURES, scores_of

BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.01)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--apart", nargs="+", default=[], metavar="SITE", help="also score these in a row of their own")
    parser.add_argument("--folds", type=int, default=FOLDS)
    args = parser.parse_args()
    lexicon = load_lexicon()
    try:
        sets = {folder.resolve().name: read_whole(folder, lexicon) for folder in args.folders}
    except InputError as error:
        sys.exit(str(error))
    examples = [each for some in sets.values() for each in some]
    read = {id(example): notice for example, notice in Learner(examples, lexicon).left_out(args.folds)}
    if apart := set(map(institution_of, args.apart)):
        sets["sites put apart"] = [each for each in next(iter(sets.values())) if each.institution in apart]

    print("Set", "Labels", "Institutions", *MEASURES, sep=" | ")
    for name, some in sets.items():
        scores = scores_of((each.label, read[id(each)]) for each in some)
        cells = (f"{scores[measure]:.3f}" if measure in scores else "" for measure in MEASURES)
        print(name, len(some), len({each.institution for each in some}), *cells, sep=" | ")
    print("\ncontest_probability | Notices | Its mean | Contests among them")
    chances = [(read[id(each)].contest_probability, each.label["kind"] == "contest") for each in examples]
    for low, high in pairwise(BANDS):
        if band := [each for each in chances if low <= each[0] < high]:
            means = (f"{sum(values) / len(band):.3f}" for values in zip(*band, strict=True))
            print(f"from {low}", len(band), *means, sep=" | ")


if __name__ == "__main__":
    main()
