"""Under "auto", a page's item does not depend on the pages before it, and ordinary scripts cost no second path."""

import asyncio
import json

import pytest
from conftest import PATIENCE, Reply
from stories import story

from vbspider.render.scripts import is_own
from vbspider.runtime.engine import Engine
from vbspider.runtime.web import Web

LATER = "The harbour master added later that the lights on the breakwater would be replaced at the same time, too."
BODY = "document.querySelector('.article-body')"
APPEND = ".insertAdjacentHTML('beforeend', rest)"
DATA = "JSON.parse(document.getElementById('data').textContent)"
TOWNS = ["Alby", "Brack", "Corran", "Dunmore", "Elgol", "Fearn", "Gott"]
# Each adds nothing to any page but the last.
COMPLETING = {
    "by_address": "fetch('/rest' + location.pathname).then(r => r.json()).then(({rest}) => rest && show(rest))",
    "by_id": f"fetch('/rest?id=' + {DATA}.id).then(r => r.json()).then(({{rest}}) => rest && show(rest))",
    "mostly_404": f"fetch('/extra?id=' + {DATA}.id).then(r => r.ok && r.text().then(show))",
    "by_xhr": f"const x = new XMLHttpRequest; x.open('GET', '/rest?id=' + {DATA}.id); x.responseType = 'json';"
    "x.onload = () => x.response.rest && show(x.response.rest); x.send()",
    "looks_up": f"const body = {BODY}; if ({DATA}.rest) show({DATA}.rest)",
    "writes": f"document.body.children[1].firstChild.lastElementChild.insertAdjacentHTML('beforeend', {DATA}.rest)",
    "asks_first": f"const rest = {DATA}.rest; if (rest) {BODY}{APPEND}",
    "called_once": f"function more(rest) {{ {BODY}{APPEND} }} /* call */",
    "marked": f"for (const el of document.querySelectorAll('[data-more]')) el.innerHTML = {DATA}.rest",
}
IN_THE_PAGE = ("looks_up", "writes", "asks_first", "called_once", "marked")
ORDINARY = """
fetch('/collect?page=' + location.pathname + '&title=' + document.querySelector('h1').textContent, {method: 'POST'});
document.querySelectorAll('a, img[data-src]').forEach((el) => el.addEventListener('click', () => {}));
document.querySelector('nav').classList.add('ready');
document.querySelector('.cookie-notice')?.remove();
fetch('/menu?_=' + Date.now()).then(r => r.json()).then(({name}) => document.querySelector('nav').append(name));
"""


def page(town, code):
    rest = f"<p>{LATER}</p>" if town == TOWNS[-1] else ""
    show = "const show = (rest) => [...document.getElementsByTagName('p')].at(-1).insertAdjacentHTML('afterend', rest);"
    data = f'<script type="application/json" id="data">{json.dumps({"id": TOWNS.index(town), "rest": rest})}</script>'
    code = code.replace("/* call */", f"more({rest!r})" if rest else "")
    html = story(town).replace("</body>", f"{data}<script>{show}{code}</script></body>")
    return html.replace("</p></div>", "</p><div data-more></div></div>") if rest else html


@pytest.fixture(scope="module")
def read():
    """read(urls) gives their items, one page after another, and the decisions that were made."""

    async def start():
        return Engine(tabs=1, workers=1, timeout=PATIENCE), Web()

    async def each(urls):
        before, items = engine.counts, []
        for url in urls:
            live = await web.page(url, "auto")
            items.append((await engine.read(live, await engine.lay_out(live))).analysis.item)
        return items, {name[5:]: count for name, count in (engine.counts - before).items() if name.startswith("auto/")}

    with asyncio.Runner() as runner:
        engine, web = runner.run(start())
        yield lambda urls: runner.run(each(urls))
        runner.run(web.close())
        runner.run(engine.close())


@pytest.mark.parametrize("kind", COMPLETING)
def test_a_script_that_found_nothing_to_add_says_nothing_of_other_pages(serve, read, kind):
    towns = TOWNS if kind == "by_id" else [*TOWNS[:2], TOWNS[-1]]
    site = serve({f"/{town}": page(town, COMPLETING[kind]) for town in towns})
    urls = [site.url + path for path in site.pages]
    site.pages |= dict.fromkeys(["/rest", *(f"/rest/{town}" for town in towns)], '{"rest": ""}')
    site.pages |= dict.fromkeys(["/rest?id=6", "/rest/Gott"], json.dumps({"rest": f"<p>{LATER}</p>"}))
    site.pages["/extra?id=6"] = f"<p>{LATER}</p>"
    items, decisions = read(urls)
    assert [LATER in item.content for item in items] == [town == "Gott" for town in towns]
    assert ("checked_differs" if kind in IN_THE_PAGE else "checked_reaches") in decisions


def test_analytics_and_menus_stay_static(serve, read):
    site = serve({f"/{town}": page(town, ORDINARY) for town in TOWNS})
    urls = [site.url + path for path in site.pages]
    site.pages |= {"/collect": Reply(status=204), "/menu": '{"name": "Sport"}'}
    assert read(urls)[1] == {"checked_same": 6, "known_static": 1}  # the last holds more data than the others


@pytest.mark.parametrize(
    ("host", "page_host", "own"),
    [
        ("api.shop.example", "www.shop.example", True),
        ("api.shop.example", "shop.example", True),
        ("api.shop.co.uk", "www.shop.co.uk", True),
        ("other.co.uk", "shop.co.uk", False),
        ("myshop.example", "shop.example", False),
        ("11.0.0.1", "10.0.0.1", False),
    ],
)
def test_a_sites_own_hosts(host, page_host, own):
    assert is_own(f"https://{host}/a", f"https://{page_host}/b") is own


def test_a_dead_frame_and_a_picture_in_noscript_leave_a_site_static(serve, read):
    extras = '<noscript><img src="/quay.jpg" alt="The quay" width="640" height="400"></noscript><p>Engineers'
    script = '<iframe src="/advert"></iframe><script>JSON.parse("{}")</script></body>'
    pages = {f"/{town}": story(town).replace("<p>Engineers", extras).replace("</body>", script) for town in TOWNS[:3]}
    site = serve(pages)
    items, decisions = read([site.url + path for path in pages])
    assert decisions == {"checked_same": 1, "known_static": 2}
    assert all("quay.jpg" in item.content_markdown for item in items)
