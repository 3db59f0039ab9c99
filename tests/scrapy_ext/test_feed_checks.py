"""A feed that cannot take the items stops the crawl before it starts, and a night without items leaves its file."""

import gzip
import json
import os
import sys
import threading

import pytest
from conftest import Reply
from newspaper import free_port
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.servers import FTPServer
from scrapy import Spider
from scrapy.crawler import Crawler
from stories import story

from vbspider.scrapy_ext.feed_checks import FeedCheck
from vbspider.scrapy_ext.feeds import leave_empty

KEYS = {"AWS_ACCESS_KEY_ID": "made-up", "AWS_SECRET_ACCESS_KEY": "s3cret"}


def refusal(uri, options=(), **settings):
    settings = {"FEEDS": {uri: dict(options)}, "FEED_MODE": "append", "VB_STATE_DIR": "state"} | settings
    crawler = Crawler(Spider, settings)
    crawler.spider = Spider("own", worker="a")
    check = FeedCheck(crawler)
    assert bool(crawler.settings.getdict("FEEDS")) != bool(check.refusal)
    assert "s3cret" not in (check.refusal or "")
    return check.refusal or "accepted"


@pytest.fixture
def s3(serve, monkeypatch, tmp_path):
    """A server that answers as S3 does, and an environment in which the client finds no other, nor any key."""

    def error(code, status):
        return Reply(f"<Error><Code>{code}</Code><Message>No.</Message></Error>", status)

    site = serve({"/bucket/there.jsonl": "{}\n", "/bucket/new.jsonl": error("NoSuchKey", 404)})
    site.pages |= {"/nobucket/a.jsonl": error("NoSuchBucket", 404), "/bucket/unread.jsonl": error("AccessDenied", 403)}
    site.pages["/other/a.jsonl"] = error("InvalidAccessKeyId", 403)
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    monkeypatch.setenv("AWS_ENDPOINT_URL", site.url)
    return site


@pytest.mark.parametrize(
    ("place", "mode", "expected"),
    [
        ("bucket/new.jsonl", "create", "accepted"),
        ("bucket/there.jsonl", "overwrite", "accepted"),
        ("bucket/unread.jsonl", "create", "accepted"),
        ("bucket/there.jsonl", "create", "exists, and its mode is create"),
        ("bucket/new.jsonl", "append", "does not support the 'append' feed mode"),
        ("nobucket/a.jsonl", "create", "NoSuchBucket"),
        ("key:s3cret@other/a.jsonl", "create", "InvalidAccessKeyId"),
        ("/a.jsonl", "create", "not a whole address"),
    ],
)
def test_s3(s3, place, mode, expected):
    assert expected in refusal(f"s3://{place}", {"mode": mode}, **KEYS)


def test_s3_without_its_credentials_server_or_library(s3, monkeypatch):
    feed = "s3://bucket/new.jsonl", {"mode": "create"}
    assert "needs credentials" in refusal(*feed)
    assert "Could not connect" in refusal(*feed, AWS_ENDPOINT_URL=f"http://127.0.0.1:{free_port()}", **KEYS)
    monkeypatch.setitem(sys.modules, "boto3.session", None)
    assert "pip install 'vbspider[s3]'" in refusal(*feed, **KEYS)


def test_ftp(tmp_path):
    class Handler(FTPHandler):
        authorizer = DummyAuthorizer()

    Handler.authorizer.add_user("crawler", "s3cret", str(tmp_path), perm="elradfmw")
    server = FTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    place = f"ftp://crawler:s3cret@127.0.0.1:{server.address[1]}"
    for name in ("a.json", "a.jsonl", "a.csv"):
        (tmp_path / name).write_text("[]")
    try:
        assert "json cannot be added to" in refusal(f"{place}/%(worker)s.json")
        assert "its mode is create" in refusal(f"{place}/a.jsonl", {"mode": "create"})
        assert "csv cannot be added to over FTP" in refusal(f"{place}/a.csv")
        assert "530" in refusal(f"{place}/a.jsonl".replace("crawler", "nobody"))
        assert refusal(f"{place}/a.json", {"mode": "overwrite"}) == "accepted"
        assert {refusal(f"{place}/{name}") for name in ("a.jsonl", "b.json", "%(time)s.json")} == {"accepted"}
    finally:
        server.close_all()


@pytest.mark.parametrize(
    ("uri", "options", "expected"),
    [
        ("items.txt", {}, "unknown format 'txt'"),
        ("items.jsonl", {"batch_item_count": 5}, "needs %(batch_id)d"),
        ("%(site)s.jsonl", {}, "add -a site=VALUE"),
        ("sftp://host/items.jsonl", {}, "sftp is not in FEED_STORAGES"),
        (f"{__file__}/%(time)s.jsonl", {}, "cannot be written"),
        ("stdout:", {"format": "json"}, "accepted"),
    ],
)
def test_other_faults(uri, options, expected):
    assert expected in refusal(uri, options)


def test_one_unusable_feed_stops_the_crawl_and_spares_the_others(s3, serve, crawl, tmp_path):
    site, local = serve({"/": story("Alby")}), tmp_path / "items.jsonl"
    local.write_text("{}\n")
    feeds = json.dumps({str(local): {"mode": "overwrite"}, "s3://key:s3cret@nobucket/a.jsonl": {}})
    outcome = crawl("news_vb", "-a", f"start={site.url}/", feed=("-s", f"FEEDS={feeds}"))
    assert (outcome.code, site.requests, local.read_text()) == (1, [], "{}\n")
    assert "the feed s3://nobucket/a.jsonl cannot be used" in outcome.err
    assert "Traceback" not in outcome.err


def test_a_night_without_items_leaves_its_file(serve, run, tmp_path):
    site = serve({"/news/quay": story("Alby")})
    command = ["vbspider", "crawl", f"{site.url}/news/quay", "--state", "state", "-s", "AUTOTHROTTLE_ENABLED=0"]
    for name, count in (("first.json", 1), ("later/second.json", 0)):
        assert run(*command, "-o", name).code == 0
        assert len(json.loads((tmp_path / name).read_text())) == count


def test_with_a_state_no_night_takes_an_earlier_ones_changes_away(serve, run, tmp_path):
    site = serve({"/alby": story("Alby"), "/brack": story("Brack")})

    def night(path, *options):
        (tmp_path / "urls").write_text(site.url + path)
        code = run(
            "vbspider", "crawl", "--urls", "urls", "--render", "markup", "-s", "VB_STATE_DIR=state", *options
        ).code
        return code, (tmp_path / options[1]).read_text().count('"change"')

    assert [night(path, "-o", "items.jsonl") for path in ("/alby", "/alby", "/brack")] == [(0, 1), (0, 1), (0, 2)]
    assert night("/alby", "-o", "items.jsonl", "--overwrite") == (0, 0)
    (tmp_path / "items.json").write_text('[{"change": "new"}]')
    assert night("/alby", "-o", "items.json") == (1, 1)


def test_an_empty_file_is_valid_and_one_to_add_to_is_kept(tmp_path):
    packed, kept = tmp_path / "items.json.gz", tmp_path / "kept.jsonl"
    for path in (packed, kept):
        path.write_text("{}\n")
    leave_empty(str(packed), {"format": "json", "mode": "overwrite"})
    leave_empty(str(kept), {"format": "jsonlines", "mode": "append"})
    assert (json.loads(gzip.decompress(packed.read_bytes())), kept.read_text()) == ([], "{}\n")
