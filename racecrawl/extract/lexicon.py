"""The word lists: the shipped ones, and an operator's additions. docs/extraction.md describes the files."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from racecrawl.extract.model import Model
from racecrawl.extract.patterns import guarded
from racecrawl.extract.trained import read_trained
from racecrawl.items import InputError
from racecrawl.scope.text_files import decode

# Where a deadline cue may stand, and how its words are anchored there.
CUE_PLACES = {"lead": "{}$", "next": "^{}", "label": "{}", "sentence": "{}", "heading": "{}"}

_SHORT = 60
_WORDS = files("racecrawl.extract") / "words"
_WEIGHTS = files("racecrawl.extract") / "weights"
_TYPE_NAMES = {list: 'a list, such as ["a", "b"]', dict: "a [table]", str: "quoted text", bool: "true or false"}


def _folding() -> list[int]:
    table = list(range(0x10000))  # indexing a list is the fastest table that str.translate takes
    for code in range(0xFF01, 0xFF5F):
        table[code] = code - 0xFEE0
    pairs = (_WORDS / "traditional.txt").read_text(encoding="utf-8").partition("\n")[2].split()
    spaces = [f"{space} " for space in "\u3000\xa0\t\u2002\u2003\u2009\u202f"]
    for pair in (*pairs, *spaces, "∶:", "︰:", "’'", "〜~"):
        table[ord(pair[0])] = ord(pair[1])
    return [code + 32 if 65 <= code <= 90 else code for code in table]


_FOLDING = _folding()
_FOLDABLE = re.compile(
    "[{}]".format("".join(chr(code) for code, to in enumerate(_FOLDING) if code != to and not 65 <= code <= 90))
)


def fold(text: str) -> str:
    """Half-width, lower case and Simplified, at the same length, so that a match's offsets hold in the original."""
    if text.isascii():
        return text.lower().replace("\t", " ")
    if len(text) < _SHORT:
        return text.translate(_FOLDING)
    # `translate` looks up every character, though few of a long text's change.
    for character in set(_FOLDABLE.findall(text)):
        text = text.replace(character, character.translate(_FOLDING))
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")  # of bytes, only A to Z


def compile_words(words: Iterable[str], template: str = "{}") -> re.Pattern[str]:
    """Matches any of the words in folded text. Latin words match whole; `re:` begins a regular expression."""
    patterns, literals = [], []
    for word in words:
        if word.startswith("re:"):
            patterns.append(f"(?:{word[3:]})")
        elif word:
            literals.append(fold(word))
    # Words share their first letter, so that the engine tries each letter once and not each word.
    endings: dict[str, list[str]] = {}
    for word in sorted(literals, key=len, reverse=True):
        ending = re.escape(word[1:]) + ("s?(?![a-z])" if "a" <= word[-1] <= "z" else "")
        endings.setdefault(word[0], []).append(ending)
    branches = [
        # The look-behind follows the first letter, so that the engine can still scan for first letters.
        (f"{first}(?<![a-z]{first})" if "a" <= first <= "z" else re.escape(first)) + f"(?:{'|'.join(rests)})"
        for first, rests in endings.items()
    ]
    if patterns and branches:  # beside an expression it does not scan, so one test must stand for all the branches
        branches = [f"(?=[{re.escape(''.join(endings))}])(?:{'|'.join(branches)})"]
    either = "|".join(patterns + branches) or "(?!)"
    return re.compile(template.replace("{}", guarded(either) if patterns else f"(?:{either})"))


class Lexicon:
    def __init__(self, sections: dict[str, dict[str, Any]], models: Mapping[str, Model] | None = None) -> None:
        self._sections = sections
        self._models = dict(models or {})
        self._patterns: dict[tuple[str, str, str], re.Pattern[str]] = {}
        self._loaded_with: tuple[str | None, str | None] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads it once, and keeps its compiled words."""
        return (load_lexicon, self._loaded_with) if self._loaded_with else (Lexicon, (self._sections, self._models))

    def section(self, name: str) -> dict[str, Any]:
        return self._sections[name]

    def model(self, name: str) -> Model:
        return self._models.get(name) or shipped_model(name)

    def with_models(self, models: Mapping[str, Model]) -> "Lexicon":
        """The same words, with other weights for some models."""
        other = Lexicon(self._sections, {**self._models, **models})
        other._patterns = self._patterns
        return other

    def words(self, section: str, name: str, template: str = "{}") -> re.Pattern[str]:
        key = section, name, template
        if key not in self._patterns:
            self._patterns[key] = compile_words(self._sections[section][name], template)
        return self._patterns[key]


@cache
def shipped_model(name: str) -> Model:
    return Model.loads((_WEIGHTS / f"{name}.json").read_bytes())


def lexicon_of(settings: Any) -> Lexicon:
    """With the words and the weights that the settings name. Until `train` has made weights, there is no such file."""
    weights = settings["RACECRAWL_WEIGHTS"] and Path(settings["RACECRAWL_WEIGHTS"]).expanduser()
    return load_lexicon(settings["RACECRAWL_WORDS_DIR"], str(weights) if weights and weights.exists() else None)


def load_lexicon(extra_dir: str | None = None, weights: str | None = None) -> Lexicon:
    return _load(extra_dir, weights)  # one for each pair, however it is asked for


@cache
def _load(extra_dir: str | None, weights: str | None) -> Lexicon:
    shipped = (each for each in _WORDS.iterdir() if each.name.endswith(".toml"))
    sections = {each.name.removesuffix(".toml"): tomllib.loads(each.read_text(encoding="utf-8")) for each in shipped}
    if extra_dir and not Path(extra_dir).is_dir():
        raise InputError(f"RACECRAWL_WORDS_DIR: there is no folder {extra_dir}.")
    for path in sorted(Path(extra_dir).glob("[!.]*.[tT][oO][mM][lL]*")) if extra_dir else ():
        if path.suffix.lower() == ".txt":  # Notepad adds it, and Explorer hides it
            raise InputError(f"{path}: the name must end in .toml.")
        if path.suffix.lower() != ".toml":  # an editor's backup
            continue
        if path.stem.lower() not in sections:
            raise InputError(f"{path}: a word list's name is one of {', '.join(sorted(sections))}.")
        try:
            extra = tomllib.loads(decode(path.read_bytes(), str(path)).replace("\r\n", "\n").replace("\r", "\n"))
            _merge(sections[path.stem.lower()], extra)
            _check_choices(sections)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f'{path}: {error}. Write words = ["a", "b"], with plain quotes and commas.') from None
        except (ValueError, OSError) as error:
            raise InputError(f"{path}: {error}") from None
    changes = read_trained(Path(weights)).changes if weights else {}
    lexicon = Lexicon(sections, {name: shipped_model(name).plus(change) for name, change in changes.items()})
    lexicon._loaded_with = (extra_dir, weights)
    return lexicon


def _merge(into: dict[str, Any], extra: dict[str, Any]) -> None:
    """Lists grow and tables merge. A new table must have the keys that all the tables beside it have."""
    for key, value in extra.items():
        if key not in into:
            siblings = list(into.values())
            if not isinstance(value, dict) or not all(isinstance(each, dict) for each in siblings):
                raise ValueError(f"{key!r} is none of {', '.join(into)}")
            if missing := set.intersection(*map(set, siblings)) - value.keys() - {"hints"}:
                raise ValueError(f"{key!r} needs {', '.join(sorted(missing))}")
            into[key] = {name: type(each)() for one in siblings for name, each in one.items()}
        old = into[key]
        if type(old) is not type(value) and not {type(old), type(value)} <= {int, float}:
            raise ValueError(f"{key!r} must be {_TYPE_NAMES.get(type(old), 'a number')}")
        if isinstance(value, dict):
            _merge(old, value)
        elif isinstance(value, list):
            if not all(isinstance(each, str) for each in value):
                raise ValueError(f"{key!r} must hold only quoted words")
            old += [_checked(word.strip()) for word in value]
        else:
            into[key] = value


def _checked(word: str) -> str:
    try:
        # Twice, as it will stand among others: a group's name or a global flag would then fail.
        matches_nothing = compile_words([word, word]).fullmatch("")
    except re.error as error:
        raise ValueError(f"{word!r} is not a usable regular expression: {error.msg}") from None
    if matches_nothing:
        raise ValueError(f"{word!r} would match everywhere")
    return word


def _check_choices(sections: dict[str, dict[str, Any]]) -> None:
    for key, category in sections["categories"].items():
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,19}", key):
            raise ValueError(f"the category key {key!r} must be up to 20 small letters, digits, - or _")
        if not (category["zh"].strip() and category["en"].strip()):
            raise ValueError(f"the category {key!r} needs both labels, zh and en")
    for name, cue in sections["kind"]["cues"].items():
        if cue["where"] not in ("title", "lead", "body"):
            raise ValueError(f"{name}: where is one of title, lead, body")
        if not set(cue["kinds"]) <= {"contest", "result", "other"}:
            raise ValueError(f"{name}: kinds are contest, result and other")
        if not isinstance(at_least := cue.get("at_least", 0), int) or at_least < 0:
            raise ValueError(f"{name}: at_least is a whole number")
    for name, cue in sections["deadline"]["cues"].items():
        if cue["where"] not in CUE_PLACES:
            raise ValueError(f"{name}: where is one of {', '.join(CUE_PLACES)}")
        if cue.get("role", "") not in ("", "registration", "submission", "event", "other"):
            raise ValueError(f"{name}: role is one of registration, submission, event, other")
    if len(levels := sections["details"]["levels"]) > 5:
        raise ValueError(f"levels can take more words, but {list(levels)[-1]!r} is not a level")
