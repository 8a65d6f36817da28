"""The child that commits the writer's batches in a busy crawl."""

import pickle
from collections.abc import Callable
from importlib import import_module
from typing import Any

from racecrawl.crawl.workers.child import GONE, Child, answer_calls
from racecrawl.store.database import StoreError


class WritingChild:
    """A `store.writer.Helper`. It starts with its first call, and is never replaced."""

    _child: Child | None = None

    def call(self, function: Callable[..., Any], *arguments: Any) -> tuple[Any, str | None]:
        try:
            self._child = self._child or Child("writing")
            return self._child.call(pickle.dumps((function, arguments)))
        except GONE:
            raise StoreError("Cannot write to the database: the process that writes has died", outage=True) from None

    def close(self) -> None:
        if self._child:
            self._child.stop()


def serve(parent: int) -> None:
    answer_calls(parent, lambda: import_module("racecrawl.catalog.ingest"))
