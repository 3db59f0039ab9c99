"""A small shop with paged categories, whose stock a test edits between crawls."""

from urllib.parse import parse_qsl, urlsplit

from site_pages import frame, product

GOODS = ["kettle", "skillet", "teapot", "colander", "whisk", "ladle", "grater", "sieve", "mortar", "trivet", "tongs"]
PER_PAGE = 4


def tile(name, price, link=None):
    link = link or f"/products/{name.lower().replace(' ', '-')}"
    return f"""<li class="product" style="width: 160px; margin: 8px"><a href="{link}">
        <img src="/pictures/{len(name)}.jpg" width="150" height="150"></a>
        <h3 class="name"><a href="{link}">{name}</a></h3><p class="amount">{price}</p></li>"""


def grid(tiles):
    return f'<ul class="products" style="display: flex; flex-wrap: wrap; list-style: none">{"".join(tiles)}</ul>'


def path_of(name):
    return f"/products/cast-iron-{name}"


class Catalogue:
    """`categories` maps a category's path to its products' prices. Past its last page, it shows that page again."""

    def __init__(self, serve, categories):
        self.categories = categories
        self.site = serve(dict.fromkeys(categories, self.category))
        self.site.pages |= {path_of(name): product(f"Cast iron {name}") for name in GOODS}
        welcome = "<h1>Quayside</h1><p>We have sold cookware on the quay since 1952.</p>"
        self.site.pages["/"] = frame("Home", welcome, menu=[path for path in categories if path.count("/") == 1])

    def category(self, request):
        address = urlsplit(request.path)
        query, stock = dict(parse_qsl(address.query)), list(self.categories[address.path].items())
        order = f"sort={query['sort']}&" if "sort" in query else ""
        stock = stock[::-1] if order else stock
        last = -(-len(stock) // PER_PAGE)
        page = min(int(query.get("page", 1)), last)
        shown = enumerate(stock[(page - 1) * PER_PAGE : page * PER_PAGE], 1)
        tiles = (
            tile(f"Cast iron {name}", price and f"£{price}", f"{path_of(name)}?_pos={n}") for n, (name, price) in shown
        )
        tools = [f'<a href="?sort={name}">By {name}</a>' for name in ("price", "name", "age", "rating", "weight")]
        tools += [f'<a href="{path}">More</a>' for path in self.categories if path.startswith(f"{address.path}/")]
        links = [f"<b>{n}</b>" if n == page else f'<a href="?{order}page={n}">{n}</a>' for n in range(1, last + 1)]
        links += [f'<a href="?{order}page={page + 1}">Next</a>'] * (page < last)
        title = address.path.rpartition("/")[2].title()
        main = f'<h1>{title}</h1><p>{" ".join(tools)}</p>{grid(tiles)}<div class="pagination">{" ".join(links)}</div>'
        return frame(title, main)


def priced(names):
    return {name: f"{10 + GOODS.index(name)}.00" for name in names}
