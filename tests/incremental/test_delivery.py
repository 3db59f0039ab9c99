"""Nothing is lost: kills, full disks and failed uploads."""

import json
import subprocess
import sys
import threading

import nightly
import pytest
from conftest import CHECKOUT, PATIENCE
from newspaper import Newspaper, read_items
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.servers import FTPServer

from vbspider.incremental.storages import LineFile

FULL_AFTER_THREE = """
import resource, sys
from scrapy.cmdline import execute
from vbspider.incremental.storages import LineFile

# The limit is set late, so that it meets the feed and not the browser.
write, count = LineFile.write, iter(range(99))
def limited(self, line):
    if next(count) == 3:
        resource.setrlimit(resource.RLIMIT_FSIZE, (self.tell() + 100, resource.RLIM_INFINITY))
    return write(self, line)
LineFile.write = limited
execute(["scrapy", *sys.argv[1:]])
"""


def test_killed_runs_lose_nothing(tmp_path):
    assert "all 60 are in each of three feeds" in nightly.kills(tmp_path, 60, 3)


def test_a_full_disk_loses_nothing(crawl, tmp_path):
    feed = tmp_path / "items.jsonl"
    feed.write_text(json.dumps({"url": "earlier", "padding": "x" * 200_000}) + "\n")  # larger than the state
    with Newspaper(8) as site:
        arguments = ["news_vb", "-a", f"start={site.url}/", "-s", f"VB_STATE_DIR={tmp_path}"]
        command = [sys.executable, "-c", FULL_AFTER_THREE, "crawl", *arguments, "-o", feed]
        command += ["-s", "AUTOTHROTTLE_ENABLED=0"]
        full = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, timeout=PATIENCE)
        assert full.returncode == 1
        assert "cannot write to the feed" in full.stderr
        assert len(read_items([feed])) == 1 + 3
        assert crawl(*arguments, feed=("-o", feed)).code == 0
        assert {item["url"] for item in read_items([feed])} == {"earlier", *site.addresses}


def test_a_failed_upload_loses_nothing(crawl, tmp_path):
    class Handler(FTPHandler):
        authorizer = DummyAuthorizer()
        room = 1

        def ftp_STOR(self, file, mode="w"):
            Handler.room -= 1
            return super().ftp_STOR(file, mode) if Handler.room >= 0 else self.respond("552 No room.")

    (tmp_path / "ftp").mkdir()
    Handler.authorizer.add_user("crawler", "s3cret", str(tmp_path / "ftp"), perm="elradfmw")
    server = FTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    uri = f"ftp://crawler:s3cret@127.0.0.1:{server.address[1]}/news/%(batch_id)d.jsonl.gz"
    try:
        with Newspaper(8) as site:
            arguments = ["news_vb", "-a", f"start={site.url}/", "-s", f"VB_STATE_DIR={tmp_path}"]
            arguments += ["-s", "FEED_EXPORT_BATCH_ITEM_COUNT=3"]
            failed = crawl(*arguments, feed=("-o", f"{uri}:jsonl"))
            assert failed.code == 1
            assert "could not be stored" in failed.err
            assert "s3cret" not in failed.err
            assert len(read_items(tmp_path.glob("ftp/news/*"))) == 3
            Handler.room = 99
            assert crawl(*arguments, feed=("-o", f"{uri}:jsonl")).code == 0
            delivered = read_items(tmp_path.glob("ftp/news/*"))
            assert {item["url"] for item in delivered} == site.addresses
            assert crawl(*arguments, feed=("-o", f"{uri}:jsonl")).code == 0
            assert len(read_items(tmp_path.glob("ftp/news/*"))) == len(delivered)
    finally:
        server.close_all()


@pytest.mark.parametrize(
    ("left", "kept"),
    [
        (b'{"a": 1}\n{"b', b'{"a": 1}\n'),
        (b'{"a": 1}\r\n{"b": "' + b"x" * 200_000, b'{"a": 1}\r\n'),
        (b'{"b', b""),
        (b'{"a": 1}', b'{"a": 1}\n'),
    ],
    ids=["cut", "long", "only", "whole"],
)
def test_half_a_line_is_taken_back(tmp_path, left, kept):
    (tmp_path / "feed").write_bytes(left)
    with LineFile(tmp_path / "feed") as file:
        file.write(b"{}\n")
    assert (tmp_path / "feed").read_bytes() == kept + b"{}\n"
