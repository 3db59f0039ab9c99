"""Pages that keep growing, and pages whose requests fail: what their items say, live, cached and recorded."""

import json

from catalogue import GOODS, grid, tile
from conftest import CHECKOUT, Reply
from projects import by_path, run_spider, stat
from site_pages import frame
from stories import story

from vbspider.scrapy_ext.snapshots import load

SHOP = """<!doctype html><html lang="en"><title>Steel Kettle | Kitchen Shop</title>
<header><b>Kitchen Shop</b> <a href="/basket">Basket <span id="count">0</span></a></header>
<main><div class="product"><img src="/k.jpg" width="300" height="300"><h1>Steel Kettle</h1>
<p class="price" style="font-size: 28px">£99.00</p><p class="stock">In stock</p><button>Add to basket</button>
<h2>Description</h2><p>The kettle is made of brushed steel, holds 1.7 litres and comes with a two year guarantee.</p>
</div></main><script>const set = (where, text) => document.querySelector(where).textContent = text;
const get = (url) => fetch(url).then((answer) => answer.json()); %s</script>"""
SET_PRICE = ".then((data) => set('.price', data.offers[0].amount))"
SET_COUNT = ".then((data) => set('#count', data.count))"
NO_OFFER, AS_SHOWN = (None, None, "failed_request"), ("99.00", "InStock", None)
LIVE, LACKS_FILE = ("27.00", "InStock", None), ("99.00", "InStock", "failed_file")
WORKER = "onmessage = ({data}) => fetch(data).then((one) => one.json()).then((data) => postMessage(data))"
IN_WORKER = """const worker = new Worker('/worker.js'); worker.postMessage('%s');
    worker.onmessage = ({data}) => data.offers && set('.price', data.offers[0].amount)"""
SHOPS = {
    "busy": (f"get('/503'){SET_PRICE}", NO_OFFER),
    "missing": (f"get('/404'){SET_PRICE}", NO_OFFER),
    "maintenance": (f"get('/html'){SET_PRICE}", NO_OFFER),
    "guarded": ("get('/503').then((data) => data.status === 'ok' && set('.price', data.amount))", NO_OFFER),
    "xhr": (
        "const x = new XMLHttpRequest; x.open('POST', '/503');"
        "x.onload = () => x.status == 200 && set('.price', JSON.parse(x.responseText).amount); x.send()",
        NO_OFFER,
    ),
    "script": ("document.head.append(Object.assign(document.createElement('script'), {src: '/503?js'}))", NO_OFFER),
    "stock": (
        "get('/503').then((data) => set('.stock', data.left ? 'In stock' : 'Sold out'))",
        ("99.00", None, "failed_request"),
    ),
    "basket": (f"get('/503?prices'){SET_COUNT}", AS_SHOWN),
    "no_basket": (f"get('/404'){SET_COUNT}; fetch('/503'); fetch('//www.google-analytics.com/collect')", AS_SHOWN),
    "fragments": ("get('/503').then((data) => Object.values(data.parts).map((part) => set('#count', part)))", AS_SHOWN),
    "badge": ("get('/503').then((data) => (document.querySelector('header').dataset.count = data.count))", AS_SHOWN),
    "by_id": ("get('/503').then((data) => document.getElementById('p' + data.id)?.append(data.amount))", NO_OFFER),
    "preloaded": (
        f"document.write('<link rel=preload as=fetch crossorigin href=/live>'); get('/live'){SET_PRICE}",
        LIVE,
    ),
    "worker": (IN_WORKER % "/live", LIVE),
    "busy_worker": (IN_WORKER % "/503", NO_OFFER),
    "module": (f"import('/live', {{with: {{type: 'json'}}}}).then((one) => one.default){SET_PRICE}", LIVE),
    "busy_module": (f"import('/503', {{with: {{type: 'json'}}}}).then((one) => one.default){SET_PRICE}", NO_OFFER),
    "picture": ("Object.assign(new Image, {src: '/a.jpg'}).onload = () => set('.price', '£27.00')", LIVE),
    "shown_picture": ("document.images[0].addEventListener('load', () => set('.price', '£27.00'))", LIVE),
    "sheet": ("document.write('<link rel=stylesheet href=/503?css>')", LACKS_FILE),
    "forbidden": ("document.write('<script src=/private/app.js><\\/script>')", LACKS_FILE),
    "no_files": ("document.write('<link rel=stylesheet href=/404><script src=/404><\\/script>')", AS_SHOWN),
    "both": (f"get('/503'){SET_COUNT}; get('/offer'){SET_PRICE}", LIVE),
}
LATER = "The harbour master added later that the lights on the breakwater would be replaced at the same time, too."
ON_SCROLL = """<script>let next = 1, busy = false; addEventListener('scroll', async () => {
    if (busy || next > %d || innerHeight + scrollY < document.body.scrollHeight - 300) return;
    busy = true; const answer = await fetch('%s?' + next++);
    if (answer.ok) document.querySelector('%s').insertAdjacentHTML('beforeend', await answer.text());
    busy = false })</script>"""


def posts(batch):
    return "".join(
        f'<div class="post" style="margin: 30px"><div><a class="username" href="#user">sailor{number % 7}</a> '
        f'<time>{1 + number % 28} March 2025, 10:{number % 60:02}</time></div><div class="post-body"><p>Post number '
        f'{number}. I think that a heavier chain would hold, but has anyone tried?</p></div><a href="#">Reply</a></div>'
        for number in range(10 * batch, 10 * batch + 10)
    )


def thread(batches, source="/posts"):
    head = '<!doctype html><html lang="en"><title>Best anchor? | Boat Forum</title><h1>Best anchor?</h1>'
    return f'{head}<div id="posts">{posts(0)}</div>{ON_SCROLL % (batches, source, "#posts")}'


def facts(items):
    return {path: (item.get("price"), item.get("availability"), item["incomplete"]) for path, item in items.items()}


def read_thrice(run, tmp_path, site, requests, **settings):
    """The live crawl, after checking that its HTTP cache and its recording give the same facts."""
    settings |= {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path / "cache"), "RETRY_ENABLED": False}
    outcome = run_spider(run, tmp_path, requests, VB_WARC_DIR="warc", **settings)
    site.pages.clear()
    cached = run_spider(run, tmp_path, requests, **settings)
    assert facts(by_path(cached)) == facts(by_path(outcome))
    assert stat(cached, "vb/browsers_started") == 0
    replayed = run("vbspider", "extract", *(tmp_path / "warc").iterdir())
    assert facts(by_path(replayed)) == facts(by_path(outcome))
    return outcome


def test_a_failed_request_costs_only_what_it_would_have_set(serve, run, tmp_path):
    site = serve({f"/{name}": SHOP % code for name, (code, _) in SHOPS.items()})
    requests = [{"url": site.url + path, "meta": {"type": "product"}} for path in site.pages]
    offer = json.dumps({"offers": [{"amount": "£27.00"}]})
    site.pages |= {"/503": Reply(status=503), "/html": "<!doctype html><p>Back soon", "/offer": offer}
    site.pages |= {"/worker.js": WORKER, "/live": Reply(offer, 200, {"Content-Type": "application/json"})}
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /private/"
    outcome = read_thrice(run, tmp_path, site, requests, ROBOTSTXT_OBEY=True)
    assert facts(by_path(outcome)) == {f"/{name}": expected for name, (_, expected) in SHOPS.items()}
    assert site.paths.count("/offer") == 1


def test_a_page_without_scripts_says_that_its_stylesheet_failed(serve, run, tmp_path):
    sheets = {"/busy": "/503", "/busy_too": "/503", "/missing": "/404"}
    site = serve({path: story("Alby", head=f"<link rel=stylesheet href={sheet}>") for path, sheet in sheets.items()})
    site.answer("/503", status=503)
    items = by_path(read_thrice(run, tmp_path, site, [site.url + path for path in sheets], CONCURRENT_REQUESTS=1))
    assert [items[path]["incomplete"] for path in sheets] == ["failed_file", "failed_file", None]


def test_a_listing_loses_its_prices_by_the_same_rule(serve, run, tmp_path):
    tiles = grid(tile(f"Cast iron {name}", "£99.00") for name in GOODS[:4])
    fill = "document.querySelectorAll('.amount').forEach((one) => one.textContent = data.amount)"
    scripts = {
        "/data": f"<script>fetch('/503').then((one) => one.json()).then((data) => {fill})</script>",
        "/script": "<script src=/503></script>",
        "/basket": "<script>fetch('/503').then((one) => one.json()).then((data) => document.title = data.n)</script>",
    }
    site = serve({path: frame("Kitchen", f"<h1>Kitchen</h1>{tiles}") + script for path, script in scripts.items()})
    site.answer("/503", status=503)
    requests = [{"url": site.url + path, "meta": {"type": "listing"}} for path in scripts]
    items = by_path(run_spider(run, tmp_path, requests))
    assert {path: ([one["price"] for one in item["entries"]], item["incomplete"]) for path, item in items.items()} == {
        "/data": ([None] * 4, "failed_request"),
        "/script": ([None] * 4, "failed_request"),
        "/basket": (["99.00"] * 4, None),
    }


def test_a_growing_page_is_whole_or_says_why_not(serve, run, tmp_path):
    add = "document.querySelector('.article-body').insertAdjacentHTML('beforeend', %s)"
    teaser = '<div style="height: 900px"><a href="/other">Another story from along the coast</a></div>'
    live = f"let n = 0; setInterval(() => {add % f'`<p>Update ${{n++}}. {LATER}</p>`'}, 400)"
    site = serve(
        {
            "/long": thread(4),
            "/endless": thread(1000),
            "/broken": thread(1, "/503"),
            "/teasers": f"{story('Alby')}<aside>{teaser}</aside>{ON_SCROLL % (1000, '/teaser', 'aside')}",
            "/live": f"{story('Brack')}<script>{live}</script>",
            "/half": f"{story('Corran')}<script>fetch('/503').then(r => r.json()).then(d => {add % 'd.rest'})</script>",
            "/counted": f"{story('Dunmore')}<script>fetch('/503')</script>",
        }
    )
    requests = [{"url": site.url + path, "meta": {"vb_render": "scripted"}} for path in site.pages]
    site.pages |= {"/posts": lambda request: posts(int(request.path.partition("?")[2]))}
    site.pages |= {"/teaser": teaser, "/503": Reply(status=503)}
    items = by_path(read_thrice(run, tmp_path, site, requests, VB_SCROLLS=1, VB_WAIT=8))
    assert {path: item["incomplete"] for path, item in items.items()} == {
        "/long": None,
        "/endless": "scroll_limit",
        "/broken": "failed_request",
        "/teasers": None,
        "/live": "still_loading",
        "/half": "failed_request",
        "/counted": None,
    }
    assert len(items["/long"]["posts"]) == 50


def test_a_rendering_that_the_first_release_cached_still_withholds_its_price():
    rendering = load(CHECKOUT / "tests/format1/cached.rendering")
    assert (rendering.path, rendering.snapshot.url) == ("scripted", "https://shop.example/kettle")
    assert (rendering.incomplete, "price" in rendering.withheld) == ("failed_request", True)
