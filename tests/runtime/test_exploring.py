"""Lists that scroll, load more or page by script, cards without links, and variants that have to be chosen."""

import asyncio
import json

import pytest
from conftest import PATIENCE, Reply
from site_pages import frame

from vbspider.errors import PageError
from vbspider.render.chromium.settling import Waiting
from vbspider.runtime.engine import Engine
from vbspider.runtime.web import Web

MAKES = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir"]
NAMES = [f"{make} {thing}" for make in MAKES for thing in ("Kettle", "Toaster", "Teapot", "Whisk", "Ladle", "Grater")]
STYLE = "<style>#list { display: flex; flex-wrap: wrap; width: 720px } .card { width: 220px; height: 330px }</style>"
HELPERS = """const list = document.querySelector('#list');
const get = async (n, how) => (await fetch('/batch?' + n, how)).text();
let at = 0; const more = async (how) => at < 5 && list.insertAdjacentHTML('beforeend', await get(++at, how));
const show = async (n) => n < 6 && (list.innerHTML = await get(at = n));"""


def address(name):
    return "/p/" + name.lower().replace(" ", "-")


def card(name, opening='<a href="{}">', closing="</a>"):
    title = f'{opening.format(address(name))}<img src="/i.jpg" width="150" height="150"><h3>{name}</h3>{closing}'
    price = f'<p class="price">£{12 + NAMES.index(name)}.50</p>'
    return f'<div class="card">{title}{price}<button onclick="fetch(\'/bought\')">Add to basket</button></div>'


def batch(number, *how):
    return "".join(card(name, *how) for name in NAMES[6 * number : 6 * number + 6])


def category(below="", code="", first=None, around="{}"):
    grid = around.format(f'<div id="list">{batch(0) if first is None else first}</div>')
    return frame("Kitchen", f"{STYLE}<h1>Kitchen</h1>{grid}{below}") + f"<script>{HELPERS}{code}</script>"


def virtual(scroller, top):
    """Twelve elements show whichever cards are near the screen."""
    return f"""const cards = {json.dumps([card(name) for name in NAMES])};
    list.style.cssText = 'position: relative; height: {12 * 330}px';
    list.innerHTML = '<div class="cell" style="position: absolute"></div>'.repeat(12);
    function draw() {{
      const first = Math.min(24, 3 * Math.max(0, Math.floor(({top}) / 330)));
      for (let n = first; n < first + 12; n++) {{
        list.children[n % 12].innerHTML = cards[n];
        list.children[n % 12].style.transform = `translate(${{n % 3 * 230}}px, ${{Math.floor(n / 3) * 330}}px)`;
      }}
    }} {scroller}.addEventListener('scroll', draw); draw()"""


PANEL = '<div id="panel" style="height: 600px; overflow-y: auto">{}</div>'
NUMBERS = "".join(f'<button onclick="show({n})">{n + 1}</button> ' for n in range(6))
WHOLE_LISTS = {
    "virtual": category(code=virtual("window", "scrollY - 200"), first=""),
    "virtual_panel": category(code=virtual("panel", "panel.scrollTop"), first="", around=PANEL),
    "panel": category(
        code="let busy; panel.onscroll = async () => { if (busy || panel.scrollTop + 800 < panel.scrollHeight) return;"
        "busy = true; await more(); busy = false }",
        around=PANEL,
    ),
    "tall_footer": category(
        '<div id="mark" style="height: 1px"></div><div style="height: 3000px">Free returns for thirty days.</div>',
        "new IntersectionObserver(([seen]) => seen.isIntersecting && setTimeout(more, 200)).observe(mark)",
    ),
    "load_more": category('<button onclick="more()">Load more</button>'),
    "chinese": category(
        '<div id="go" style="cursor: pointer">加载更多</div>', "go.onclick = () => more({method: 'POST'})"
    ),
    "unknown_words": category('<button onclick="more()">Näytä seuraavat</button>'),
    "numbers": category(f"<div>{NUMBERS}</div>"),
    "arrow": category('<nav><a href="#" class="prev"><i>‹</i></a> <a href="#" onclick="show(at + 1)">›</a></nav>'),
}


@pytest.fixture(scope="module")
def analysed():
    """analysed(url, page_type) gives the page's analysis under "auto"."""

    async def start():
        return Engine(tabs=1, workers=1, timeout=PATIENCE), Web()

    async def one(url, page_type, **waiting):
        live = await web.page(url, "auto")
        live.waiting = Waiting(**waiting)
        return (await engine.read(live, await engine.lay_out(live), page_type, links=True)).analysis

    with asyncio.Runner() as runner:
        engine, web = runner.run(start())
        yield lambda url, page_type="listing", **waiting: runner.run(one(url, page_type, **waiting))
        runner.run(web.close())
        runner.run(engine.close())


@pytest.fixture
def read(analysed):
    return lambda *page, **waiting: analysed(*page, **waiting).item


@pytest.fixture
def shop(serve):
    return lambda page: serve({"/": page, "/batch": lambda request: batch(int(request.path.partition("?")[2]))})


@pytest.mark.parametrize("kind", WHOLE_LISTS)
def test_a_list_is_read_to_its_end(shop, read, kind):
    site = shop(WHOLE_LISTS[kind])
    item = read(site.url + "/")
    assert [(one.name, one.url, str(one.price)) for one in item.entries] == [
        (name, site.url + address(name), f"{12 + at}.50") for at, name in enumerate(NAMES)
    ]
    assert item.incomplete is None
    assert "/bought" not in site.paths


def test_a_crawl_for_products_gets_the_links_of_the_whole_list(shop, analysed):
    site = shop(WHOLE_LISTS["numbers"])
    assert {site.url + address(name) for name in NAMES} <= {link.url for link in analysed(site.url, "product").links}


def test_a_list_without_an_end_says_so(shop, read):
    endless = "list.insertAdjacentHTML('beforeend', list.firstChild.outerHTML.replace(/Alder/gi, 'Make' + ++at))"
    item = read(shop(category(f'<button onclick="{endless}">Load more</button>')).url + "/", scrolls=1)
    assert (item.incomplete, len(item.entries) > 10) == ("load_more", True)


@pytest.mark.parametrize(
    ("below", "incomplete"),
    [
        ("<button onclick=\"fetch('/done')\">Add more to basket</button>", None),
        ('<form action="/done"><button>Next</button></form>', None),
        ("<button onclick=\"fetch('/done', {method: 'POST'})\">Tilaa uutiskirje</button>", None),
        ("<button onclick=\"fetch('/done/cart/add?id=1')\">Osta kaikki</button>", None),
        ("<button onclick=\"fetch('/done/vote', {method: 'POST'})\">Show more</button>", "load_more"),
    ],
)
def test_nothing_is_bought_posted_or_submitted(shop, read, below, incomplete):
    site = shop(category(below))
    item = read(site.url + "/")
    assert ([one.name for one in item.entries], item.incomplete) == (NAMES[:6], incomplete)
    assert not [path for path in site.paths if path.startswith(("/done", "/bought"))]


def test_a_thread_that_empties_its_posts_is_whole(serve, read):
    def posts(first):
        return "".join(
            f'<div class="post" style="height: 200px"><div><a class="username" href="/u/{n % 3}">sailor{n % 3}</a> '
            f'<time>{1 + n % 28} March 2025, 10:{n:02}</time></div><div class="post-body"><p>Post number {n}. I think '
            "that a heavier chain would hold, but has anyone tried?</p></div></div>"
            for n in range(first, first + 10)
        )

    code = """let next = 10, busy; onscroll = async () => {
      for (const post of list.children) if (post.getBoundingClientRect().bottom < -900) post.replaceChildren();
      if (busy || next > 30 || scrollY + innerHeight < document.body.scrollHeight - 300) return;
      busy = true; list.insertAdjacentHTML('beforeend', await (await fetch('/posts?' + next)).text());
      next += 10; busy = false }"""
    page = f'<!doctype html><title>Anchors | Forum</title><h1>Best anchor?</h1><div id="list">{posts(0)}</div>'
    more = {"/posts": lambda request: posts(int(request.path.partition("?")[2]))}
    item = read(serve({"/t/1": f"{page}<script>{code}</script>", **more}).url + "/t/1", "thread")
    assert [post.content.partition(".")[0] for post in item.posts] == [f"Post number {n}" for n in range(40)]
    assert item.incomplete is None


@pytest.mark.parametrize(
    "opening",
    [
        '<div data-href="{}">',
        "<div onclick=\"location.href = '{}'\">",
        "<div onclick=\"window.open('{}')\">",
        '<div style="cursor: pointer" title="{}">',
    ],
)
def test_cards_that_are_no_links_get_their_addresses(shop, read, opening):
    router = """const first = list.innerHTML; onpopstate = () => (list.innerHTML = first);
    list.onclick = ({target}) => { const to = target.closest('[title]')?.title;
      if (to) history.pushState(null, '', to), (list.innerHTML = 'The product') }"""
    site = shop(category(code=router, first=batch(0, opening, "</div>")))
    assert [one.url for one in read(site.url + "/").entries] == [site.url + address(name) for name in NAMES[:6]]
    assert not [path for path in site.paths if path.startswith(("/p/", "/bought"))]


def test_cards_are_followed_past_a_pager_although_each_resets_it(shop, read):
    cards = json.dumps([batch(n, '<div style="cursor: pointer" title="{}">', "</div>") for n in range(2)])
    router = f"""const draw = (n) => (list.innerHTML = {cards}[n]); draw(0); onpopstate = () => draw(0);
    list.onclick = ({{target}}) => {{ history.pushState(null, '', target.closest('[title]').title);
    list.innerHTML = '' }}"""
    site = shop(category('<button onclick="draw(0)">1</button> <button onclick="draw(1)">2</button>', router))
    item = read(site.url + "/")
    assert ([one.url for one in item.entries], item.incomplete) == ([site.url + address(n) for n in NAMES[:12]], None)


@pytest.mark.parametrize(
    "control",
    ['<a href="javascript:;" data-url="/?page=2">{}</a>', "<button onclick=\"location = '/?page=2'\">{}</button>"],
)
def test_a_pager_that_navigates_gives_the_next_page(shop, read, control):
    site = shop(category(f'<div class="pagination"><b>1</b> {control.format(2)} {control.format("Next")}</div>'))
    assert read(site.url + "/").next_url == site.url + "/?page=2"


def product(options, code, head=""):
    return f"""<!doctype html><html lang="en">{head}<title>Steel Kettle | Kitchen Shop</title><main>
    <img src="/k.jpg" width="300" height="300"><h1>Steel Kettle</h1><p class="price" style="font-size: 28px">£24.00</p>
    <p class="stock">In stock</p><p>SKU: <span id="code">K-100</span></p><form method="post" action="/bought">{options}
    <button>Add to basket</button></form><h2>Description</h2><p>The kettle is made of brushed steel, holds 1.7 litres
    and comes with a two year guarantee.</p></main><script>function show([price, stock, sku]) {{
    document.querySelector('.price').textContent = price; document.querySelector('.stock').textContent = stock;
    code.textContent = sku }} {code}</script>"""


def offers(item):
    return [(one.name, one.price and str(one.price), one.availability, one.sku) for one in item.variants]


SIZES = (
    '<p>Size</p><select id="size"><option>Small</option><option>Large</option><option disabled>Huge</option></select>'
)
SMALL, LARGE = ["£24.00", "In stock", "K-100"], ["£34.00", "Out of stock", "K-200"]
HUGE = ("Huge", None, "OutOfStock", None)


def test_each_variant_has_the_offer_that_choosing_it_shows(serve, read):
    declared = {"@type": "Product", "name": "Steel Kettle", "sku": "K-100", "offers": {"price": "24.00"}}
    head = f'<script type="application/ld+json">{json.dumps(declared)}</script>'
    site = serve({"/": product(SIZES, f"size.onchange = () => show({[SMALL, LARGE]}[size.selectedIndex])", head)})
    item = read(site.url + "/", "product")
    assert offers(item) == [("Small", "24.00", "InStock", "K-100"), ("Large", "34.00", "OutOfStock", "K-200"), HUGE]
    assert (str(item.price), item.sku, item.incomplete) == ("24.00", "K-100", None)
    assert "/bought" not in site.paths


def test_a_variant_whose_request_fails_has_no_price(serve, read):
    code = "size.onchange = async () => show(await (await fetch('/offer/' + size.value)).json())"
    site = serve({"/": product(SIZES, code), "/offer/Small": json.dumps(SMALL), "/offer/Large": Reply(status=503)})
    item = read(site.url + "/", "product")
    assert ([one.price for one in item.variants if one.name == "Large"], item.incomplete) == ([None], "variant_limit")


def test_options_of_two_kinds_are_combined_whatever_they_are_called(serve, read):
    sizes = "".join(f'<label><input type="radio" name="koko" value="{n}">{name}</label>' for n, name in enumerate("SL"))
    colours = "".join(
        f'<button type="button" role="radio" onclick="pick({n})">{name}</button>'
        for n, name in enumerate(["Punainen", "Sininen"])
    )
    code = """let colour = 0; const pick = (n) => { colour = n; const size = +document.forms[0].koko.value;
    show([`£${24 + 10 * size + n}.00`, 'In stock', `K-10${size}${n}`]) }; onchange = () => pick(colour)"""
    item = read(serve({"/": product(f"<div>{sizes}</div><div>{colours}</div>", code)}).url + "/", "product")
    assert [(name, price, sku) for name, price, _, sku in offers(item)] == [
        ("S / Punainen", "24.00", "K-1000"),
        ("S / Sininen", "25.00", "K-1001"),
        ("L / Punainen", "34.00", "K-1010"),
        ("L / Sininen", "35.00", "K-1011"),
    ]


def test_a_row_of_buttons_that_buy_is_not_taken_for_options(serve, read):
    buttons = (f'<button type="button" onclick="fetch(`/osta`)">{words}</button>' for words in ("Osta nyt", "Koriin"))
    site = serve({"/": product(f"<div>{''.join(buttons)}</div>", "")})
    assert read(site.url + "/", "product").variants == []
    assert "/osta" not in site.paths


def test_options_that_change_nothing_get_no_price(serve, read):
    item = read(serve({"/": product(SIZES, "")}).url + "/", "product")
    assert offers(item) == [("Small", None, None, None), ("Large", None, None, None), HUGE]


def test_a_route_that_answers_404_is_read_if_it_shows_a_thing(serve, read):
    main = product("", "").partition("</title>")[2].partition("<script>")[0]
    code = f"app.innerHTML = location.pathname === '/kettle' ? {json.dumps(main)} : '<h1>Page not found</h1>'"
    shell = Reply(f'<!doctype html><meta charset="utf-8"><div id="app"></div><script>{code}</script>', 404)
    site = serve({"/kettle": shell, "/other": shell})
    assert read(site.url + "/kettle", "auto").name == "Steel Kettle"
    with pytest.raises(PageError, match="404"):
        read(site.url + "/other", "auto")
