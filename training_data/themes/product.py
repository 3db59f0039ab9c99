"""A product's page in a theme."""

from html import escape

from lxml.html import HtmlElement

from training_data.prices import cards, count, currency, money
from training_data.site import Site
from training_data.themes import details
from training_data.themes.declarations import Theme
from training_data.themes.details import Labels
from training_data.themes.goods import Product, invent, price_markup
from training_data.themes.listing import fill_cards
from training_data.themes.markup import every, fill, one, put_after, put_before, put_inside, set_picture
from training_data.themes.skeleton import add_trail, skeleton


def _other_amounts(s: Site, product: Product) -> list[str]:
    """Amounts near the price that are not the price."""
    whole = s.language in ("ja", "ru")
    amounts = {
        "instalment": round(product.price / 12, 0 if whole else 2),
        "unit_price": round(product.price / s.rng.choice([0.4, 2.5, 6])),
        "coupon": s.rng.choice([5, 10, 20, 50]),
        "shipping": s.rng.choice([6, 8, 12, 49, 99]),
        "save": product.regular_price and product.regular_price - product.price,
        "tax": product.price,
    }
    shown = {key: value for key, value in amounts.items() if product.price and value and s.has(key, 0.25)}
    return [s.el(key, s.word(key, money(s, value)), css=s.small) for key, value in shown.items()]


def _facts(s: Site, product: Product, labels: Labels) -> list[str]:
    lines = [s.field("fact", *row) for row in details.identifiers(s, product, labels, "facts")]
    if s.has("sales", 0.6 if s.zh else 0.1):
        labels["sales_count"], shown = count(s)
        lines.append(s.el("sales", s.word("sales", shown), css=s.small))
    if product.in_stock and s.has("stock count", 0.3):
        labels["stock_count"] = s.rng.randint(2, 900 if s.zh else 60)
        lines.append(s.el("stock", s.word("stock", labels["stock_count"])))
    elif product.in_stock and s.has("stock line"):
        lines.append(s.el("stock", s.word("in_stock"), css=s.pick("stock", "color:#181", "font-weight:700", "")))
    return lines


def _offer(s: Site, button: HtmlElement, in_stock: bool) -> None:
    way = "buy" if in_stock else s.pick("sold out", "gone", "gone", "notify", "disabled", "hidden")
    if way not in ("buy", "gone"):
        put_before(button, s.el("stock", s.word("gone"), css=s.pick("gone", "color:#c00;", "") + "padding:8px"))
    fill(button, s.word(way if way in ("gone", "notify") else "buy"))
    if way in ("gone", "disabled"):
        button.set("disabled", "")
        button.classes.add("disabled")
    elif way == "hidden":
        button.drop_tree()


def _strip(s: Site, theme: Theme, body: HtmlElement, place: HtmlElement) -> None:
    """Other products: in the product template's cards, else in the category template's, else in plain ones."""
    number = s.rng.choice([2, 3, 4, 4, 4, 8])
    if theme.product.card:
        fill_cards(s, theme, body, theme.product.card, min(number, 4))
    elif s.has("also", 0.75):
        put_inside(place, f'<h3 style="clear:both;margin-top:24px">{s.word("also")}</h3>')
        if theme.listing and (card := theme.listing.card):
            place.append(grid := one(skeleton(s, theme, theme.listing), card.box).getparent())
            fill_cards(s, theme, grid, card, number)
        else:
            put_inside(place, cards(s, number, 4))


def _describe(s: Site, theme: Theme, product: Product, labels: Labels, body: HtmlElement) -> None:
    summaries, place = every(body, theme.product.summary), one(body, theme.product.details)
    beside = bool(summaries) and s.has("description beside", 0.2 if s.zh else 0.5)
    about = details.description(s, labels, short=beside) if s.maybe(0.93) else ""
    for summary in summaries:
        summary.tag = "div"  # a paragraph cannot hold paragraphs
        fill(summary, about if beside else s.say("promo") * s.has("slogan", 0.3))
    if about and not beside:
        put_inside(place, f"<h4>{s.word('details')}</h4>" * s.has("description heading", 0.4) + about)
    put_inside(place, details.specs(s, theme, product, labels) + details.reviews(s, labels))
    if s.has("policy", 0.3):
        put_inside(place, s.el("notice", s.prose("policy", 2, 3), css=s.small + "margin:16px 0"))
    _strip(s, theme, body, place)


def product_page(s: Site, theme: Theme) -> tuple[HtmlElement, Labels]:
    template, product = theme.product, invent(s)
    body, s.path = skeleton(s, theme, template), product.path
    labels: Labels = {"title": product.name, "availability": ["InStock" if product.in_stock else "OutOfStock"]}
    labels |= {"price": [], "regular_price": [], "sku": [], "brand": [], "rating": [], "review_count": []}
    labels |= {"description": "", "specs": "", "sales_count": None, "stock_count": None}
    labels |= {name: [value] for name, value in product.prices.items()}
    name, price, buy, crumbs = (one(body, at) for at in (template.name, template.price, template.buy, template.crumbs))
    price_box = one(body, template.price_box or template.price)
    fill(name, escape(product.name))
    height = s.pick("height", *template.image_heights)
    labels["image"] = set_picture(s, one(body, template.image), 600, height, product.name * s.has("alt"))
    labels["breadcrumbs"] = add_trail(s, crumbs, s.some("shop_menu", 1, 3), product.name)
    for code in every(body, template.sku):
        labels["sku"] = [product.code] * s.has("the theme's sku", 0.7)
        fill(code, f"{s.word('sku')}{s.word('colon')} {product.code}" * len(labels["sku"]))
    lines = [line for line in (details.rating(s, labels), *_facts(s, product, labels)) if line]
    cut = s.pick("facts under the name", 0, 1, 1, 2, 9)
    put_after(name, s.el("meta", *lines[:cut], css="width:100%"))
    put_after(price_box, s.el("facts", *_other_amounts(s, product), *lines[cut:], css="width:100%;margin:8px 0"))
    if product.price:
        labels["currency"] = currency(s)
        fill(price, price_markup(s, theme, product, s.has("price labels", 0.5 if s.zh else 0.15)))
    else:
        price_box.drop_tree()
    _offer(s, buy, product.in_stock)
    _describe(s, theme, product, labels, body)
    # A code in the address alone, or a brand in the name alone, is arguable, and so stays unlabelled.
    for field, there in (("sku", product.code in product.path), ("brand", product.brand in product.name)):
        if there and not labels[field]:
            del labels[field]
    return body, labels
