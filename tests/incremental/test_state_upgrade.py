"""States that releases 0.1.0 and 0.2.0 wrote, in SQLite and in Redis."""

import json
import shutil
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path

import pytest
from network import Proxy
from newspaper import read_items, redis_server
from projects import ENVIRONMENT
from redis import Redis
from shop import product
from upgraded_shop import ORIGIN, pages

from vbspider.fetch.addresses import address_key
from vbspider.incremental.comparison import Comparison
from vbspider.incremental.records import FORMAT
from vbspider.incremental.sqlite import SqliteStore
from vbspider.schema.types.news import NewsItem
from vbspider.schema.types.product import ProductItem, Spec, Variant

FILES = Path(__file__).parents[1] / "format1/state"


@contextmanager
def in_sqlite(files, folder):
    shutil.copy(files / "auto_vb.sqlite", folder)
    yield f"VB_STATE_DIR={folder}"
    with closing(SqliteStore(folder / "auto_vb.sqlite")) as store:
        assert store.format == FORMAT


@contextmanager
def in_redis(files, folder):
    with redis_server(folder) as address, Redis.from_url(address) as server:
        write = {"string": server.set, "hash": lambda key, value: server.hset(key, mapping=value), "zset": server.zadd}
        for key, (kind, value) in json.loads((files / "redis.json").read_text()).items():
            write[kind](key, value)
        yield f"VB_REDIS_URL={address}"
        assert int(server.get("vbspider:auto_vb:format")) == FORMAT


@pytest.mark.parametrize("state", [in_sqlite, in_redis])
@pytest.mark.parametrize("written", ["format1", "format2"])
def test_the_first_night_after_an_upgrade(state, written, serve, run, tmp_path):
    files = FILES.parents[1] / written / "state"
    site = serve(pages(session="e85e82c00d5f4325b9929a11"))
    site.pages["/pot"] = product("Round pot", "39.00")
    del site.pages["/pan"]
    proxy = Proxy({"shop.example": site})
    with state(files, tmp_path) as setting, proxy:
        command = ["vbspider", "crawl", f"{ORIGIN}/", "-s", setting, "-s", "AUTOTHROTTLE_ENABLED=0"]
        command += ["-s", "VB_RECHECK_DAYS=99999", "--summary", "summary.json"]
        outcome = run(*command, env=ENVIRONMENT | {"http_proxy": proxy.url})
        proxy.shutdown()
    assert outcome.code == 0, outcome.err
    items = {item["url"].removeprefix(ORIGIN): item for item in outcome.items}
    assert [items["/pot"][name] for name in ("change", "changed_fields", "previous_price")] == [
        "changed",
        ["price"],
        "49.00",
    ]
    assert (items["/pan"]["change"], items["/pan"]["previous_price"]) == ("gone", "20.00")
    assert "/lid" not in items
    assert written == "format1" or items.keys() == {"/pot", "/pan"}
    # Whether another comes depends on today's reading of it. If it does, it claims no edit.
    assert all(
        (items[path]["change"], items[path]["changed_fields"]) == ("changed", [])
        for path in items.keys() - {"/pot", "/pan"}
    )
    earlier, summary = (json.loads((folder / "summary.json").read_text()) for folder in (files, tmp_path))
    assert summary["format"] == earlier["format"]
    assert summary.keys() >= earlier.keys()
    assert summary["sites"]["shop.example"].keys() >= earlier["sites"]["shop.example"].keys()


def test_what_is_read_as_before_is_unchanged_whatever_fields_were_added(tmp_path):
    shutil.copy(FILES / "auto_vb.sqlite", tmp_path)
    kinds = {"news": NewsItem, "product": ProductItem}
    items = [kinds[one["page_type"]](**one) for one in read_items([FILES / "items.jsonl"]) if one["page_type"] in kinds]
    assert len(items) == 6
    with closing(SqliteStore(tmp_path / "auto_vb.sqlite")) as store:
        records = {address_key(record.url): record for _, record in store.scan() if record.status == "item"}
    for item in items:
        item.rating, known = 4.5, records[address_key(item.url)]
        if isinstance(item, ProductItem):
            item.price = Decimal(item.price)
        assert not Comparison(item, known).difference(frozenset()).changed
        item.description = "Read in another way."
        assert Comparison(item, known).difference(frozenset()).changed
        assert not Comparison(item, known).difference(frozenset(["price"])).changed


def test_shown_tags_variants_and_details_make_nothing_changed(tmp_path):
    shutil.copy(FILES / "auto_vb.sqlite", tmp_path)
    item = next(ProductItem(**one) for one in read_items([FILES / "items.jsonl"]) if one["page_type"] == "product")
    with closing(SqliteStore(tmp_path / "auto_vb.sqlite")) as store:
        known = store.get(address_key(item.url))
    item.price, item.keywords, item.variants = Decimal(item.price), [*item.keywords, "Iron"], [Variant(name="Large")]
    item.review_count, item.breadcrumbs, item.specs = 12, ["Kitchen"], [Spec(name="Weight", value="2 kg")]
    assert not Comparison(item, known).difference(frozenset()).changed
