import argparse
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, choice, switch
from racecrawl.cli.terminal import print_json, printable
from racecrawl.items import InputError
from racecrawl.reasons import Reason, in_words

if TYPE_CHECKING:
    from racecrawl.operations.fates import Answer


class Command(PlainCommand):
    summary = "Say what became of a contest or a URL, and what to do about it"
    usage = "[options] URL | WORDS..."
    options = (
        choice("--lang", choices=("zh", "en"), help="default: zh for a name in Chinese, otherwise en"),
        switch("--json", help="print JSON"),
    )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.crawl.filtering import dropped_suffixes
        from racecrawl.extract.dates.instants import now_in
        from racecrawl.operations.missing import answer, read_question
        from racecrawl.operations.why import explain_url

        if not args:
            raise UsageError("give one URL, or a contest's name")
        try:
            question = read_question(" ".join(args))
        except InputError as error:
            raise InputError(in_words(str(error), opts.lang or "en")) from None
        language = opts.lang or ("en" if question.url or question.words.isascii() else "zh")
        now, dropped = now_in(self.office.zone), dropped_suffixes(self.settings)
        found = self.store.read(answer, question, now, self.lexicon, dropped)
        answers = [_record(each, language) for each in found]
        lines = self.store.read(explain_url, question.url, dropped) if question.url else []
        if opts.json:
            findings = [{"topic": topic, "text": in_words(text, language)} for topic, text in lines]
            print_json({"url": question.url, "findings": findings, "words": question.words, "answers": answers})
            return
        print(printable(question.url or question.words))
        for topic, text in lines:
            print(f"  {in_words(Reason(f'topic/{topic}'), language):<12} {printable(in_words(text, language))}")
        for each in answers:
            told = [each["subject"], each["text"], *(f"→ {remedy['text']}" for remedy in each["remedies"])]
            print("", *map(printable, filter(None, told)), sep="\n  ")


def _record(answer: "Answer", language: str) -> dict[str, Any]:
    from racecrawl.scope.urls import is_http

    ids = {name: getattr(answer, name) for name in ("contest", "notice", "source", "series")}
    remedies = [
        {"remedy": each, "text": in_words(Reason(f"remedy/{each}", **ids), language)} for each in answer.remedies
    ]
    text = (" " if language == "en" else "").join(in_words(each, language) for each in answer.sentences)
    url = answer.url if is_http(answer.url or "") else None
    return {"fate": answer.fate, "subject": answer.subject, "text": text, "url": url, **ids, "remedies": remedies}
