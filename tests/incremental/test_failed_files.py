"""A stylesheet or script that fails for a night changes no price, and one that always fails hides no change."""

import pytest
from catalogue import GOODS, grid, tile
from conftest import Reply
from site_pages import frame, product

SET_PRICES = "document.querySelectorAll('.amount, .price').forEach((one) => one.textContent = '£%s')"


def told(outcome):
    assert "Traceback" not in outcome.err, outcome.err
    offers = (offer for item in outcome.items for offer in item.get("entries", [item]))
    return {(one["change"], one["previous_price"], one["price"]) for one in offers if one["change"] != "unchanged"}


@pytest.mark.parametrize(
    ("spider", "mode"), [("product_vb", "auto"), ("listing_vb", "auto"), ("listing_vb", "playwright")]
)
def test_the_nights_of_a_shop_whose_files_fail(serve, crawl, tmp_path, spider, mode):
    shop, cdn = serve(), serve({"/chat.js": Reply(status=500)})
    cdn.url = cdn.url.replace("127.0.0.1", "localhost")
    listing = frame("Kitchen", "<h1>Kitchen</h1>" + grid(tile(f"Cast iron {name}", "£99.00") for name in GOODS[:4]))
    files = (
        f"<script src={cdn.url}/chat.js></script><script src={cdn.url}/app.js></script><script src=/own.js></script>"
    )
    shop.pages |= {"/page": (product("Cast iron kettle") if spider == "product_vb" else listing) + files, "/own.js": ""}
    (tmp_path / "urls.txt").write_text(f"{shop.url}/page")
    options = "-a", f"urls={tmp_path / 'urls.txt'}", "-s", f"VB_STATE_DIR={tmp_path}", "-s", f"VB_RENDER={mode}"

    def night(script):
        cdn.pages["/app.js"] = script
        return told(crawl(spider, *options, "-s", "VB_WORKERS=1"))

    prices = {
        price: Reply(SET_PRICES % price, 200, {"Content-Type": "text/javascript; charset=utf-8"}) for price in (20, 18)
    }
    assert night(prices[20]) == {("new", None, "20.00")}
    assert night(Reply(status=503)) == set()
    shop.answer("/own.js", status=503)
    assert night(prices[20]) == night(prices[20]) == set()  # past the runs after which a fault is taken for an edit
    shop.answer("/own.js")
    assert night(prices[18]) == {("changed", "20.00", "18.00")}
