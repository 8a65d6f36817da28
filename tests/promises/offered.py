"""What the racecrawl on the path offers. At a release, record it:

python tests/promises/offered.py > tests/promises/interface.json
"""

import argparse
import inspect
import json
import pkgutil
import tempfile
from importlib import import_module

from scrapy.settings import Settings

import racecrawl
from racecrawl import commands, settings, signals
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Contest, Notice, to_record
from racecrawl.store.database import Database
from racecrawl.web import create_app
from racecrawl.web.context import Site

# Of the wiring, only what settings.py names is offered.
_WIRING = "commands downloads extensions middlewares pipelines scheduler workers web.desk web.public"
_UNOFFERED = tuple(f"racecrawl.{name}." for name in [*_WIRING.split(), "store.migrations.env", "__main__"])


def parameters(function):
    """Such as "url limit= * strict=": `=` marks a default, and those after `*` are given by name."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # a cached property, or a class whose constructor is built in
        return None
    groups = [
        [each.name + "=" * (each.default is not each.empty) for each in found if each.kind in kinds]
        for kinds in (
            (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD),
            (inspect.Parameter.KEYWORD_ONLY,),
        )
    ]
    return " * ".join(map(" ".join, groups)).removesuffix(" * ").strip()


def _public(namespace):
    return [name for name in vars(namespace) if not name.startswith("_")]


def _callables(module):
    for name in _public(module):
        value = getattr(module, name)
        if callable(value) and f"{getattr(value, '__module__', '')}.".startswith(f"{module.__name__}."):
            if inspect.isclass(value):
                yield name, value
                methods = {f"{name}.{each}": getattr(value, each, None) for each in _public(value)}
                yield from ((path, each) for path, each in methods.items() if inspect.isroutine(each))
            elif inspect.isfunction(inspect.unwrap(value)):
                yield name, value


def names():
    modules = [each.name for each in pkgutil.walk_packages(racecrawl.__path__, "racecrawl.")]
    return {
        module: {name: parameters(value) for name, value in _callables(import_module(module))}
        for module in modules
        if not f"{module}.".startswith(_UNOFFERED)
    }


def components():
    """Each setting with a class of ours that it names."""
    for name in filter(str.isupper, vars(settings)):
        value = getattr(settings, name)
        if isinstance(value, dict):
            paths = [each for key, order in value.items() if order is not None for each in (key, order)]
        else:
            paths = [value]
        for path in paths:
            if isinstance(path, str) and path.startswith("racecrawl.") and path.rpartition(".")[2][0].isupper():
                yield f"{name} {path}"


def flags():
    for name in (each.name for each in pkgutil.iter_modules(commands.__path__)):
        command = import_module(f"racecrawl.commands.{name}").Command()
        command.settings = Settings()
        command.settings.setmodule(settings)
        parser = argparse.ArgumentParser(conflict_handler="resolve")
        command.add_options(parser)
        yield from (f"{name} {flag}" for flag in parser._option_string_actions)


def routes():
    with tempfile.TemporaryDirectory() as folder, Database(f"sqlite:///{folder}/empty.db") as database:
        rules = create_app(Site(database, load_lexicon())).url_map.iter_rules()
    return [f"{method} {rule.rule}" for rule in rules for method in rule.methods - {"HEAD", "OPTIONS"}]


LISTS = {
    "components": components,
    "settings": lambda: [name for name in vars(settings) if name.startswith("RACECRAWL_")],
    "signals": lambda: _public(signals),
    "flags": flags,
    "routes": routes,
    "notice keys": lambda: to_record(Notice()),
    "contest keys": lambda: to_record(Contest()),
}

if __name__ == "__main__":
    record = names() | {kind: sorted(set(find())) for kind, find in LISTS.items()}
    print("{", ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in record.items()), "}", sep="\n")
