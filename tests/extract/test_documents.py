import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

import racecrawl
from racecrawl.crawl.workers.files import read_in_child
from racecrawl.exchange.notice_files import read_file
from racecrawl.extract import complete
from racecrawl.extract.documents import MAX_PAGES, MAX_XML_BYTES, join_wraps, read_document
from racecrawl.extract.files import files_to_read
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Attachment, Notice
from tests.support.documents import OLD_DOC, docx, pdf
from tests.support.pages import picture

LETTER = [
    "青禾大学文件",
    "关于举办第三届程序设计",
    "大赛的通知",
    "为提高同学们的实践能力，学校决定举办本次比赛，报名截止时间为5月2",
    "0日，逾期不再受理。",
    "青禾大学教务处",
    "2031年4月1日",
    "- 1 -",
]


def test_a_pdf_gives_its_headline_its_date_and_a_wrapped_deadline(tmp_path):
    (tmp_path / "download").write_bytes(pdf(LETTER))
    notice = read_file(tmp_path / "download")
    complete(notice)
    assert notice.title == "关于举办第三届程序设计大赛的通知"
    assert (notice.kind, notice.published, notice.deadline) == ("contest", date(2031, 4, 1), date(2031, 5, 20))
    assert notice.deadline_evidence in notice.text


def test_wraps_are_joined_and_items_are_not():
    lines = [
        "Entries must reach the office no later than",
        "20 May 2031 at noon, and late ones are refused",
        "Fee: none",
    ]
    assert join_wraps(lines) == f"{lines[0]} {lines[1]}\nFee: none"


def test_a_docx_keeps_its_table_rows_and_leaves_out_struck_text():
    data = docx("程序设计大赛日程", ["报名截止", "5月20日"], raw="<w:p><w:del><w:r><w:t>旧</w:t></w:r></w:del></w:p>")
    assert read_document(data, None).text == "程序设计大赛日程\n报名截止 | 5月20日"


def test_only_the_first_pages_are_read():
    text = read_document(pdf(*[[f"这是整本手册的第{n}节内容。"] for n in range(1, MAX_PAGES + 2)]), None).text
    assert f"第{MAX_PAGES}节" in text
    assert f"第{MAX_PAGES + 1}节" not in text


def test_an_entity_reads_no_local_file(tmp_path):
    (tmp_path / "local").write_text("private")
    prolog = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "local").as_uri()}">]>'
    data = docx("关于举办程序设计大赛的通知", prolog=prolog, raw="<w:p><w:r><w:t>&e;</w:t></w:r></w:p>")
    assert read_document(data, None).text == "关于举办程序设计大赛的通知"


@pytest.mark.parametrize(
    ("make", "flag"),
    [
        (lambda: pdf([], ["2"]), "scan"),
        (lambda: OLD_DOC, "old_doc"),
        (picture, "poster"),
        (lambda: pdf(LETTER)[:60], "unreadable"),
        (lambda: docx("通知")[:-30], "unreadable"),
        (lambda: docx("关于举办程序设计大赛的通知", raw="<w:p/>" * (MAX_XML_BYTES // 6)), "unreadable"),
    ],
)
def test_a_file_with_no_text_says_why(make, flag):
    assert read_in_child(make(), None).flag == flag


def test_a_file_that_takes_too_long_is_given_up():
    assert read_in_child(pdf(LETTER), None, seconds=0.001).flag == "unreadable"


def test_the_child_runs_from_a_zipped_egg(tmp_path):
    shutil.copytree(Path(racecrawl.__file__).parent, tmp_path / "tree/racecrawl")
    with (tmp_path / "tree/racecrawl/extract/documents.py").open("a") as module:
        module.write("\nMAX_CHARACTERS = 14\n")  # tells the egg from an installed copy
    egg = shutil.make_archive(tmp_path / "egg", "zip", tmp_path / "tree")
    code = "import sys; sys.path.insert(0, sys.argv[1]);"
    code += "from racecrawl.crawl.workers.files import read_in_child as read;"
    code += "print(len(read(sys.stdin.buffer.read(), None).text))"
    length = subprocess.check_output([sys.executable, "-c", code, egg], input=docx(*LETTER), cwd=tmp_path)
    assert int(length) == 14


def test_telling_names_come_first_and_forms_never():
    names = ["报名表.docx", "附件2.pdf", "素材.zip", "旧通知.doc", "竞赛章程.pdf"]
    files = [Attachment(name, f"http://example.edu/download.jsp?id={n}") for n, name in enumerate(names)]
    chosen = files_to_read(Notice(kind="contest", attachments=files), load_lexicon())
    assert [each.name for each in chosen] == ["旧通知.doc", "竞赛章程.pdf", "附件2.pdf"]
    assert not files_to_read(Notice(kind="other", text="停水" * 100, attachments=files), load_lexicon())
