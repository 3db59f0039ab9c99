"""Small shop pages for tests of scheduled crawls."""


def product(name, price, head="", below=""):
    return f"""<!doctype html><html lang="en"><head><title>{name}</title>{head}
        <meta property="og:type" content="product"></head><body><main class="product"><h1>{name}</h1>
        <p class="price" style="font-size: 28px; font-weight: bold">£{price}</p><p>In stock</p>
        <button>Add to basket</button><div class="description"><p>The {name} is made of cast iron, holds four litres,
        and goes from the hob to the oven. It comes with a lid and a guarantee of ten years.</p></div>{below}
        </main></body></html>"""


def category(paths):
    cards = "".join(
        f'<li class="card" style="width: 200px"><a href="{path}"><img src="/{number}.jpg" width="150" height="150">'
        f'<h3>Cast iron cookware number {number}</h3></a><p class="price">£{number + 3}.99</p></li>'
        for number, path in enumerate(paths)
    )
    return f"""<!doctype html><html lang="en"><title>Cookware</title><h1>Cookware</h1>
        <ul style="display: flex; flex-wrap: wrap">{cards}</ul></html>"""


def changes(outcome, site):
    assert outcome.code == 0, outcome.err
    assert "Traceback" not in outcome.err, outcome.err
    return sorted((item["url"].removeprefix(site.url), item["change"]) for item in outcome.items)
