"""The child that reads pages: it answers pickled calls on standard input until that closes."""

import ctypes
import os
import pickle
import signal
import sys
from typing import Any

from racecrawl.crawl.workers import collect_less
from racecrawl.discover import survey
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Notice, Page

_PR_SET_PDEATHSIG = 1
_WARM_UP = "<h1>关于举办比赛的通知</h1><p>报名截止时间：2030年5月1日。</p>"


def read_notice(given: dict[str, Any] | None, page: Page | None, words_dir: str | None) -> Notice:
    """Without its page, which the caller has."""
    notice = read_afresh(given or {}, page, load_lexicon(words_dir))
    notice.page = None
    return notice


def serve(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C lets the pages under way finish
    if sys.platform == "linux":  # elsewhere, a busy child outlives a killed parent until it has read its page
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            return
        os.nice(5)  # the parent feeds every worker, so it must not wait for a core
    calls, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    survey(_WARM_UP, "http://example.invalid/")
    read_notice({}, Page(None, _WARM_UP), None)
    collect_less()
    try:
        while True:
            function, arguments = pickle.load(calls)
            try:
                answer = pickle.dumps((function(*arguments), None))
            except Exception as error:
                answer = pickle.dumps((None, f"reading it raised {error!r}"))
            answers.write(answer)
            answers.flush()
    except (EOFError, OSError, pickle.UnpicklingError):
        os._exit(0)  # the parent has gone, and a flush at exit would fail aloud
