"""Which pages a crawl for listings reads and exports, and how listings steer the other crawls."""

import csv
import json

from catalogue import GOODS, Catalogue, path_of, priced
from site_pages import frame


def pages_and_prices(items, shop):
    return {item["url"].removeprefix(shop.site.url): [entry["price"] for entry in item["entries"]] for item in items}


def test_a_shop_gives_each_listing_once_and_no_product_is_fetched(serve, crawl):
    shop = Catalogue(
        serve, {"/kitchen": priced(GOODS[:8]), "/kitchen/pans": priced(GOODS[1:5]), "/tools": priced(GOODS[7:])}
    )
    shop.site.pages["/sitemap.xml"] = f"<urlset><url><loc>{shop.site.url}{path_of('kettle')}</loc></url></urlset>"
    outcome = crawl("listing_vb", "-a", f"start={shop.site.url}/")
    assert outcome.code == 0, outcome.err
    assert len(outcome.items) == 4
    assert pages_and_prices(outcome.items, shop) == {
        "/kitchen": ["10.00", "11.00", "12.00", "13.00"],
        "/kitchen?page=2": ["14.00", "15.00", "16.00", "17.00"],
        "/kitchen/pans": ["11.00", "12.00", "13.00", "14.00"],
        "/tools": ["17.00", "18.00", "19.00", "20.00"],
    }
    assert not [path for path in shop.site.paths if path.startswith("/products/")]
    assert len([path for path in shop.site.paths if "sort=" in path]) <= 2


def test_a_listed_category_gives_its_next_pages_to_a_csv_file(serve, run, tmp_path):
    shop = Catalogue(serve, {"/kitchen": priced(GOODS), "/tools": priced(GOODS[:4])})
    (tmp_path / "urls.txt").write_text(f"{shop.site.url}/kitchen\n{shop.site.url}/kitchen?page=3\n")
    options = ["--type", "listing", "--summary", "summary.json", "-s", "AUTOTHROTTLE_ENABLED=0"]
    outcome = run("vbspider", "crawl", "--urls", "urls.txt", "-o", "items.csv", *options)
    assert outcome.code == 0, outcome.err
    with (tmp_path / "items.csv").open(encoding="utf-8-sig", newline="") as file:
        items = [row | {"entries": json.loads(row["entries"])} for row in csv.DictReader(file)]
    assert sorted(price for prices in pages_and_prices(items, shop).values() for price in prices) == [
        *priced(GOODS).values()
    ]
    assert sorted(path for path in shop.site.paths if path.startswith(("/k", "/t"))) == [
        "/kitchen",
        "/kitchen?page=2",
        "/kitchen?page=3",
    ]
    (site,) = json.loads((tmp_path / "summary.json").read_text())["sites"].values()
    assert site["entries"] == {"read": len(GOODS)}


def test_a_pager_that_never_ends_is_left_when_a_page_repeats(serve, crawl):
    shop = Catalogue(serve, {"/kitchen": priced(GOODS[:8])})

    def endless(request):
        number = int(request.path.partition("page=")[2] or 1)
        link = f'<div class="pagination"><a href="?page={number + 1}">Next</a></div>'
        return shop.category(request).partition('<div class="pagination">')[0] + link

    shop.site.pages["/kitchen"] = endless
    outcome = crawl("listing_vb", "-a", f"start={shop.site.url}/kitchen")
    assert sorted(pages_and_prices(outcome.items, shop)) == ["/kitchen", "/kitchen?page=2"]
    assert "/kitchen?page=4" not in shop.site.paths


def test_a_small_budget_goes_to_entries_then_the_next_page_then_sub_categories(serve, crawl):
    shop = Catalogue(serve, {"/kitchen": priced(GOODS[:8]), "/kitchen/pans": priced(GOODS[7:])})
    guides = [f"/guides/how-to-season-a-pan-part-{part}" for part in "abc"]
    links = "".join(
        f'<h4><a href="{path}">Everything that you need to know about seasoning a pan</a></h4>' for path in guides
    )
    shop.site.pages["/kitchen"] = lambda request: shop.category(request).replace(
        "<footer>", f"<aside><h3>Related guides</h3>{links}</aside><footer>"
    )
    shop.site.pages |= dict.fromkeys(guides, frame("Guide", "<h1>Guide</h1><p>Rub it with oil, and heat it.</p>"))
    crawl("product_vb", "-a", f"start={shop.site.url}/kitchen", "-a", "max_pages=7", "-s", "CONCURRENT_REQUESTS=1")
    paths = [path.partition("?_pos")[0] for path in shop.site.paths if not path.endswith((".txt", ".jpg"))]
    assert sorted(paths[1:5]) == sorted(map(path_of, GOODS[:4]))
    assert paths[5] == "/kitchen?page=2"
    assert paths[6] in ("/kitchen/pans", *map(path_of, GOODS[4:8]))
