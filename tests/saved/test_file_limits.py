"""Saved files that expand past a limit."""

import gzip

import pytest

from vbspider.errors import InputError
from vbspider.saved import inputs, read_input, warc, warc_records


def record(kind, body):
    head = f"WARC/1.0\r\nWARC-Type: resource\r\nWARC-Target-URI: https://site.example/\r\nContent-Type: {kind}\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body + b"\r\n\r\n"


def multipart(number):
    return b"Content-Type: multipart/related; boundary=b%d.\n\n--b%d.\n" % (number, number)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gzip.compress(b"<p>" + bytes(2**22)), "larger than 2 MB"),
        (lambda: gzip.compress(record("video/mp4", bytes(2**23))), "unpacks to more than 200 times"),
        (lambda: b"WARC/1.0\r\nWARC-Type: " + b"x" * 2**21, "more than 1 MB of headers"),
        (lambda: record("application/x-vbspider-snapshot", gzip.compress(bytes(2**22))), "layout is larger than 2 MB"),
        (lambda: multipart(0) + b"\n--b0.\n" * 30_000, "more than 20,000 parts"),
        (lambda: b"".join(map(multipart, range(6000))), "nested hundreds deep"),
    ],
)
def test_a_file_that_expands_past_a_limit_is_refused_by_name(tmp_path, monkeypatch, make, message):
    for module in (inputs, warc, warc_records):
        monkeypatch.setattr(module, "MAX_FILE_BYTES", 2**21)
    (tmp_path / "big").write_bytes(make())
    with pytest.raises(InputError, match=f"big: .*{message}"):
        list(read_input(tmp_path / "big"))
