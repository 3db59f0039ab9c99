"""Small shop and forum pages, for tests in which a site's addresses matter more than its pages."""

STYLE = """<style>body { font: 16px/1.5 serif; margin: 0 } main { width: 720px; margin: auto } h1 { font-size: 34px }
    .price { font-size: 28px; font-weight: bold } .post { border: 1px solid #ccc; margin: 10px 0 }</style>"""
REMARKS = ["the fuel filter is blocked", "there is air in the line", "the battery is flat", "the starter is worn"]


def frame(title, main, head="", menu=()):
    links = " ".join(f'<a href="{url}">Menu</a>' for url in ("/", *menu))
    return f"""<!doctype html><html lang="en"><head><title>{title} | Quayside</title>{head}{STYLE}</head><body>
        <header><nav>{links}</nav></header><main>{main}</main><footer>© Quayside</footer></body></html>"""


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def small_links(urls):
    return "<p>" + " ".join(f'<a href="{url}">More</a>' for url in urls) + "</p>"


def listing(urls, title="Latest", after="", **options):
    entries = "".join(
        f'<li><h2><a href="{url}">Something that is well worth a closer look this week</a></h2></li>' for url in urls
    )
    return frame(title, f"<h1>{title}</h1><ul>{entries}</ul>{after}", **options)


def product(name, price="£20.00", after="", head="", sku=None, **options):
    main = f"""<div class="product"><img src="/i.jpg" width="300" height="300" alt="{name}"><h1>{name}</h1>
        <p class="price">{price}</p><p>In stock</p><form><button>Add to basket</button></form>
        <p>SKU: {sku or f"K-{sum(map(ord, name))}"}</p><h2>Description</h2><div class="description"><p>The {name} is
        made of cast iron, holds four litres, and goes from the hob to the oven.</p></div>{after}</div>"""
    return frame(name, main, head + '<meta property="og:type" content="product">', **options)


def thread(title, numbers, permalink="#post{0}", after="", **options):
    posts = "".join(
        f"""<div class="post"><div class="post-head"><a class="username" href="#user">skipper{n % 5}</a>
        <time>{1 + n % 28} March 2025, 10:{n % 60:02}</time> <a href="{permalink.format(n)}">#{n}</a></div>
        <div class="post-body"><p>Reply {n} here, and my guess is that {REMARKS[n % 4]}, so check that first.</p></div>
        <div class="actions"><a href="#reply">Reply</a> <a href="#quote">Quote</a></div></div>"""
        for n in numbers
    )
    return frame(title, f'<h1>{title}</h1><div id="posts">{posts}</div>{after}', **options)


def pager(urls, current):
    links = (f"<b>{n}</b>" if n == current else f'<a href="{url}">{n}</a>' for n, url in enumerate(urls, 1))
    return f'<div class="pagination">{" ".join(links)}</div>'
