import gzip
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from racecrawl.archive.collection import Archive
from racecrawl.archive.exchange import Exchange
from racecrawl.archive.warc_writer import WarcWriter
from tests.archive.records import chunked, packed, record

URLS = [f"http://a.example/{number}" for number in range(3)]
RECORDS = [record(url, f"<p>page {url}</p>" * 20) for url in URLS]
EXCHANGE = Exchange(URLS[0], datetime(2024, 1, 1, tzinfo=UTC), "GET", [("Cookie", "id=secret")], b"", 200, [], b"<p>A")


def read(folder, data):
    (folder / "a.warc").write_bytes(data)
    problems = []
    with Archive(problems.append) as archive:
        archive.add(folder / "a.warc")
        archive.resolve_revisits()
        return {each.url: archive.load(each)[0] for each in archive.index.best_captures()}, problems


def flip(data):
    return data[:-30] + bytes([data[-30] ^ 1]) + data[-29:]


@pytest.mark.parametrize("data", [b"".join(RECORDS), packed(*RECORDS), gzip.compress(b"".join(RECORDS), mtime=0)])
def test_plain_and_gzipped_files_read_alike(tmp_path, data):
    assert read(tmp_path, data) == ({url: f"<p>page {url}</p>".encode() * 20 for url in URLS}, [])


@pytest.mark.parametrize("wrap", [bytes, packed])
@pytest.mark.parametrize("damage", [flip, lambda data: data[:-40], lambda data: data[:20], lambda data: b"junk" * 9])
@pytest.mark.parametrize("place", range(3))
def test_a_damaged_record_is_named_and_the_rest_is_read(tmp_path, wrap, damage, place):
    pieces = [wrap(each) for each in RECORDS]
    pieces[place] = damage(pieces[place])
    bodies, problems = read(tmp_path, b"".join(pieces))
    assert list(bodies) == URLS[:place] + URLS[place + 1 :]
    assert len(problems) == 1 and f"byte {len(b''.join(pieces[:place]))} " in problems[0]


@given(st.sampled_from([bytes, packed]), st.integers(0, 700), st.integers(0, 50), st.binary(max_size=8))
def test_any_damage_spares_the_other_records(tmp_path, wrap, start, length, junk):
    first, second, third = map(wrap, RECORDS)
    bodies, _ = read(tmp_path, first + second[:start] + junk + second[start + length :] + third)
    assert {URLS[0], URLS[2]} <= bodies.keys()


def test_the_latest_good_capture_wins_through_revisits(tmp_path):
    data = packed(
        record(URLS[0], "A", "2024-01-03", kind="revisit"),
        record(URLS[0], "A", "2024-01-01"),
        record(URLS[0], "B", "2024-01-02"),
        record(URLS[0], "error", "2024-01-04", status=500),
        record(URLS[0], "", "2024-01-05"),
        record(URLS[0], "cut", "2024-01-06", headers="Content-Length: 900\r\n"),
        record(URLS[1], "B", kind="revisit"),
        record(URLS[2], chunked(gzip.compress(b"C" * 999)), headers="Transfer-Encoding: chunked\r\n"),
    )
    assert read(tmp_path, data)[0] == {URLS[0]: b"A", URLS[1]: b"B", URLS[2]: b"C" * 999}


def kinds(path):
    with path.open("rb") as file:
        return [each.rec_type for each in ArchiveIterator(file, check_digests="raise")]


def test_files_roll_and_writers_do_not_share_one(tmp_path):
    small, other = WarcWriter(tmp_path, roll_at=100), WarcWriter(tmp_path)
    for writer, url in zip([small, small, other], URLS, strict=True):
        writer.write(replace(EXCHANGE, url=url))
    files = list(tmp_path.glob("*.warc.gz"))  # before `close`, as after a kill
    assert [kinds(each) for each in files] == [["warcinfo", "request", "response"]] * 3
    assert all(b"secret" not in gzip.decompress(each.read_bytes()) for each in files)
    other.close()


def test_no_revisit_refers_to_a_file_that_has_gone(tmp_path):
    writer = WarcWriter(tmp_path, roll_at=1)
    assert [writer.write(EXCHANGE), writer.write(EXCHANGE)] == ["response", "revisit"]
    for path in tmp_path.glob("*.warc.gz"):
        path.unlink()
    assert writer.write(EXCHANGE) == "response"
