"""With a state, a listing's entries are new, changed or gone only when the shop was edited."""

from contextlib import nullcontext

import pytest
from catalogue import GOODS, Catalogue, grid, priced, tile
from conftest import Reply
from newspaper import redis_server
from site_pages import frame

NOTICE = frame("One moment", "<h1>Our shelves are being restocked</h1><p>Do call again tomorrow.</p>")


def news(outcome):
    assert "Traceback" not in outcome.err, outcome.err
    entries = (entry for item in outcome.items for entry in item["entries"] if entry["change"] != "unchanged")
    return sorted((one["name"].split()[-1], one["change"], one["previous_price"], one["price"]) for one in entries)


@pytest.mark.parametrize(("argument", "store"), [("start", "sqlite"), ("urls", "redis")])
def test_the_nights_of_a_shop(serve, crawl, tmp_path, argument, store):
    kitchen, tools = priced(GOODS[1:10]), priced(GOODS[5:9])
    shop = Catalogue(serve, {"/kitchen": kitchen, "/tools": tools})
    site = shop.site
    (tmp_path / "urls.txt").write_text(f"{site.url}/kitchen\n{site.url}/tools")
    pages = f"start={site.url}/" if argument == "start" else f"urls={tmp_path / 'urls.txt'}"
    with redis_server(tmp_path) if store == "redis" else nullcontext() as redis:
        state = f"VB_REDIS_URL={redis}" if redis else f"VB_STATE_DIR={tmp_path}"

        def night():
            return crawl("listing_vb", "-a", pages, "-s", state, "-s", "RETRY_ENABLED=0")

        assert news(night()) == sorted((name, "new", None, price) for name, price in kitchen.items())

        # A new product pushes one off page 1, and page 2 fails: the one that was pushed off is not gone.
        kitchen = shop.categories["/kitchen"] = priced(["kettle"]) | kitchen
        site.pages["/kitchen?page=2"] = Reply(status=503)
        assert news(night()) == [("kettle", "new", None, "10.00")]

        well = {path: page for path, page in site.pages.items() if "?" not in path}
        site.pages = dict.fromkeys(well, NOTICE)
        maintenance = night()
        assert maintenance.items == []
        assert redis or maintenance.code == 1  # a worker may have seen too little of a site to raise an alert

        # Page 3 is gone with its last product, and a price changes in two categories at once.
        site.pages = well
        del kitchen["trivet"], kitchen["teapot"]
        kitchen["grater"] = tools["grater"] = "9.50"
        edited = night()
        assert news(edited) == [
            ("grater", "changed", "16.00", "9.50"),
            ("teapot", "gone", "12.00", None),
            ("trivet", "gone", "19.00", None),
        ]
        assert edited.code == 0
        assert "entries: 1 changed, 2 gone" in edited.err

        kitchen["teapot"] = "13.00"
        assert news(night()) == [("teapot", "new", None, "13.00")]


def test_lost_prices_and_half_a_shop_are_not_believed_at_once(serve, crawl, tmp_path):
    shop = Catalogue(serve, {"/kitchen": priced(GOODS)})

    def night():
        return crawl("listing_vb", "-a", f"start={shop.site.url}/kitchen", "-s", f"VB_STATE_DIR={tmp_path}")

    assert len(news(night())) == len(GOODS)
    shop.categories["/kitchen"] = dict.fromkeys(GOODS, "")
    assert night().items == []
    shop.categories["/kitchen"] = priced(GOODS[:4])
    assert night().items == []
    assert [(name, change) for name, change, *_ in news(night())] == sorted((name, "gone") for name in GOODS[4:])


def test_an_entry_that_was_only_out_of_sight_is_not_gone(serve, crawl, tmp_path):
    site = serve()

    def night(first, second=(), foot=""):
        def page(names, foot):
            tiles = (tile(f"Cast iron {name}", "£12.00") for name in names)
            return frame("Kitchen", f"<h1>Kitchen</h1>{grid(tiles)}{foot}")

        pager = '<div class="pagination"><a href="/kitchen?page=2">Next</a></div>'
        site.pages = {"/kitchen": page(first, pager if second else foot), "/kitchen?page=2": page(second, "")}
        (tmp_path / "urls.txt").write_text(f"{site.url}/kitchen")
        outcome = crawl("listing_vb", "-a", f"urls={tmp_path}/urls.txt", "-s", f"VB_STATE_DIR={tmp_path}")
        return [(name, change) for name, change, *_ in news(outcome)]

    promoted, first, second = GOODS[:1], GOODS[1:5], GOODS[5:9]
    assert len(night(promoted + first, promoted + second)) == 9
    assert night(promoted + first, promoted + first[-1:] + second[1:]) == []  # the order shifted between the pages
    assert night(promoted + first, promoted + second[1:]) == [(second[0], "gone")]
    assert night(promoted + first, foot="<button>Load more</button>") == []
