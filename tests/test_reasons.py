import ast
import json
import pickle
import re
from pathlib import Path
from string import Formatter

import racecrawl
from racecrawl.items import InputError
from racecrawl.reasons import CODE_KEY, Reason, in_words, pack, unpack, wordings


def placeholders(words):
    return {name for _, name, _, _ in Formatter().parse(words) if name}


def test_every_wording_takes_the_same_arguments():
    for code, words in wordings().items():
        assert placeholders(words["en"]) == placeholders(words.get("desk", words["en"])), code
        assert placeholders(words["en"]) - {"phrase"} == placeholders(words["zh"]), code  # HTTP's phrase is English


def test_what_a_crawl_tells_an_editor_names_no_command_or_setting():
    kinds = ("advice/", "empty/", "pages/", "partial/", "preview/", "run/", "unreachable/", "browser", "offsite")
    told = [words for code, words in wordings().items() if code.startswith(kinds)]
    shown = [each for words in told for each in (words.get("desk", words["en"]), words["zh"])]
    assert [each for each in shown if re.search(r"(?i)racecrawl|--\w|command", each)] == []


def test_each_reason_in_the_source_is_given_its_arguments():
    calls = [
        node
        for path in Path(racecrawl.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", getattr(node.func, "attr", None)) in ("Reason", "because")
        and isinstance(node.args[0], ast.Constant)
    ]
    assert len(calls) > 50
    for call in calls:
        given = {each.arg for each in call.keywords}
        assert given == placeholders(wordings()[call.args[0].value]["en"]), ast.unparse(call)


def test_a_reason_keeps_its_code_through_an_exception_a_worker_and_json():
    error = InputError(Reason("download/failed", error=OSError("{why}")))
    reason = Reason("unreachable/pages", count=3, last=error)
    for copy in (reason, pickle.loads(pickle.dumps(reason)), unpack(json.loads(json.dumps(pack(reason))))):
        assert copy == in_words(copy, "en") == "3 pages in a row failed: the download failed ({why})"
        assert in_words(copy, "zh") == "连续 3 个页面失败：下载失败（{why}）"


def test_text_is_never_translated_and_a_later_code_is_still_shown():
    assert in_words("robots.txt forbids it", "zh") == "robots.txt forbids it"
    assert unpack({CODE_KEY: "later", "count": 2}) == "later {'count': 2}"
