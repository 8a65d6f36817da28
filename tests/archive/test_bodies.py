import gzip
import sys
import zlib
from importlib import import_module

import brotli
import pytest

from racecrawl.archive import bodies
from racecrawl.archive.bodies import Damaged, unwrap

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
PAGE = "<p>报名</p>".encode() * 50_000


@pytest.mark.parametrize(
    ("encoding", "pack"),
    [
        (None, gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        (" BR", brotli.compress),
        ("zstd", lambda data: zstd.compress(data[:99]) + zstd.compress(data[99:])),
    ],
)
def test_a_body_is_unpacked_up_to_the_limit(encoding, pack, monkeypatch):
    packed = pack(PAGE)
    monkeypatch.setattr(bodies, "MAX_BODY", len(PAGE))
    assert unwrap(packed, encoding) == PAGE
    for bad in (pack(PAGE + b"!"), packed[:3] + b"\xff" * 50):
        with pytest.raises(Damaged):
            unwrap(bad, encoding)


def test_a_header_that_is_no_longer_true_is_ignored():
    assert unwrap(PAGE, "gzip") == PAGE
