"""A product page."""

from typing import Any

from training_data.chrome import Page
from training_data.prices import amount, cards, count, currency, money, struck
from training_data.product_details import Rating, draw_rating, rating_line, reviews, shop_rating, specs, terms_of_sale
from training_data.site import Site, text_of


def free_box(s: Site, labels: dict[str, Any]) -> str:
    """A course or a download that costs nothing, above its paid extras."""
    labels["price"] = ["0.00"]
    free = s.el("price", s.word("free"), css=f"font-size:{s.pick('free size', 16, 20, 26)}px;font-weight:700")
    extras = [s.el("option", s.say("product"), " ", s.span("price", money(s, amount(s)))) for _ in s.times(0, 3)]
    return s.el("price_box", s.field("price_row", s.word("now"), free) if s.has("free label") else free, *extras)


def price_box(s: Site, labels: dict[str, Any]) -> str:
    if s.maybe(0.1):
        return free_box(s, labels)
    value = amount(s)
    regular = round(value * s.rng.uniform(1.12, 1.9)) if s.maybe(0.55) else 0
    labels |= {"price": [f"{value:.2f}"], "regular_price": [f"{regular:.2f}"] * bool(regular), "currency": currency(s)}
    shown = money(s, value, True)
    if not regular and s.maybe(0.18):
        shown += " - " + money(s, round(value * 1.6), True)
    size = s.pick("price size", *((16, 20, 24, 26, 28, 30, 34) if s.zh else (16, 18, 20, 24, 28, 32)))
    colour = s.pick("price colour", s.accent, "#e4393c", "#f40" if s.zh else "inherit", "inherit")
    css = f"font-size:{size}px;color:{colour};font-weight:{s.pick('price weight', 400, 700, 700)}"
    now = s.el("price", shown, tag=s.pick("price tag", "span", "span", "strong", "b"), css=css)
    named = s.has("price labels", 0.75 if s.zh else 0.25)
    old = ""
    if regular:
        old = struck(s, regular) if not named or s.has("strikes", 0.8) else s.span("old_price", money(s, regular))
    saving = s.span("discount", " ", s.word("save", money(s, regular - value)), css=s.small)
    saving *= bool(regular) and s.has("saving", 0.4)
    if named:
        was = s.field("old_row", s.word("was"), old) if old else ""
        rows = s.order("prices", s.field("price_row", s.word("now"), now + saving), was)
    else:
        rows = [s.el("price_row", " ".join(s.order("prices", now, old)), saving)]
    if s.has("members", 0.2):
        theirs = s.span("member_price", money(s, round(value * s.rng.uniform(0.8, 0.96))), css=css * s.has("loud club"))
        rows.insert(s.pick("club first", 0, 2, 2), s.field("member_row", s.word("member"), theirs))
    extras = {
        "instalment": money(s, round(value / 12, 0 if s.language in ("ja", "ru") else 2)),
        "unit_price": money(s, round(value / s.rng.choice([0.4, 2.5, 6]))),
        "coupon": money(s, s.rng.choice([5, 10, 20, 50])),
        "tax": "",
    }
    rows += [s.el(key, s.word(key, text), css=s.small) for key, text in extras.items() if s.has(key, 0.27)]
    return s.el(
        "price_box", *rows, css=s.pick("price box", "", "background:#f5f5f5;", "background:#fff2e8;") + "padding:8px"
    )


def facts(s: Site, labels: dict[str, Any], brand: str, in_stock: bool, rating: Rating) -> list[str]:
    """The short lines around the price."""
    lines = []
    if s.has("sku", 0.55):
        labels["sku"] = [s.say("sku_value")]
        lines.append(s.field("sku", s.word("sku"), labels["sku"][0], s.small))
    if s.has("model line", 0.15):
        lines.append(s.field("model", s.word("model_label"), s.say("model_value"), s.small))
    if s.has("brand", 0.55):
        labels["brand"] = [brand]
        lines.append(s.field("brand", s.word("brand_label"), s.link(brand) if s.has("brand link") else brand))
    counters = [rating_line(s, rating, labels)]
    if s.has("sales", 0.75 if s.zh else 0.25):
        labels["sales_count"], shown = count(s)
        shown = s.span("count", shown, css=f"color:{s.accent}") if s.has("marked count") else shown
        counters.append(s.span("sales", s.word("sales", shown)))
    if s.has("watchers", 0.3):
        counters.append(s.span("views", s.word("watchers", count(s)[1])))
    lines.append(s.row("counters", s.order("counters", *counters), s.small))
    if in_stock and s.has("stock count", 0.55 if s.zh else 0.25):
        labels["stock_count"] = int(10 ** s.rng.uniform(0.3, 3.5 if s.zh else 1.8))
        lines.append(s.el("stock", s.word("stock", labels["stock_count"])))
    elif in_stock and s.has("stock line", 0.6):
        lines.append(s.el("stock", s.word("in_stock"), css=s.pick("stock", "color:#181", "font-weight:700", "")))
    if s.has("shipping", 0.65):
        lines.append(s.el("shipping", s.word("shipping", money(s, s.rng.choice([6, 8, 12, 49, 99]))), css=s.small))
    elif s.has("free extra", 0.3):
        lines.append(s.el("service", s.el("", s.say("service")), s.el("", s.word("free")), css=s.small))
    return s.order("facts", *lines)


def order_form(s: Site, in_stock: bool) -> str:
    chip = f"display:inline-block;border:{s.line};padding:3px 10px;margin:2px"
    choices = s.some("colour", 2, 5)
    if in_stock and s.maybe(0.15):
        choices[-1] += f" ({s.word('gone')})"
    if s.has("select", 0.3):
        chips = "<select>" + "".join(f"<option>{choice}</option>" for choice in choices) + "</select>"
    else:
        chips = " ".join(s.span("option", choice, css=chip) for choice in choices)
    parts = [s.field("options", s.word("option"), chips)] * s.maybe(0.65)
    if in_stock:
        parts += [s.field("quantity", s.word("quantity"), '<input value="1" size="3">')] * s.has("quantity", 0.7)
        parts += [s.button("buy", s.word("buy")), s.button("buy", s.word("buy_now")) * s.has("buy now")]
        parts += [s.el("notify", s.link(s.word("notify")), css=s.small)] * s.has("alert for other sizes", 0.1)
    elif s.maybe(0.25):
        parts.append(s.button("gone", s.word("gone"), enabled=False))
    elif s.maybe(0.2):
        parts.append(s.button("notify", s.word("notify")))
    else:
        notice = s.say("awaited") if s.maybe(0.35) else s.word("gone")
        parts.append(s.el("stock", notice, css=s.pick("gone", "color:#c00", "font-size:18px;font-weight:700", "")))
        parts.append(s.rng.choice([s.button("notify", s.word("notify")), s.button("buy", s.word("buy"), False), ""]))
    parts.append(s.row("services", s.some("service", 1, 4), s.small))
    return s.el("order", *parts, tag=s.pick("form", "form", "div"))


def description(s: Site, short: bool) -> str:
    if short:
        return s.el("description", *(s.el("", line, tag="p") for line in s.some("pitch", 1 + s.maybe(0.8), 2)))
    parts = [s.el("", s.prose("pitch", 1, 4), tag="p") for _ in s.times(1, 4)]
    if s.maybe(0.4):
        items = (s.el("", line, tag="li") for line in s.some("pitch", 2, 5))
        parts.append(s.el("", *items, tag="ul", css="list-style:disc;padding-left:20px"))
    if s.has("detail pictures", 0.55 if s.zh else 0.1):
        parts += [s.el("", s.picture(750, s.rng.randint(300, 700)), tag="p") for _ in s.times(1, 3)]
    return "".join(parts) if s.has("description without a box", 0.25) else s.el("description", *parts)


def codes(s: Site, labels: dict[str, Any]) -> list[tuple[str, str]]:
    """The rows of the specifications that hold codes. The maker's model number is never the shop's own code."""
    rows = [(s.word("model_label"), s.say("model_value"))] * s.has("model number", 0.4)
    place = "" if labels["sku"] else s.pick("sku elsewhere", "", "", "", "table", "table", "address")
    if place:
        labels["sku"] = [code := s.say("sku_value")]
        if place == "table":
            rows.insert(s.pick("sku first", 0, 1), (s.word("sku"), code))
        else:
            s.path = s.pick("sku address", "/product?sku=~", "/sku/~", "/p/~", "/item/~.html").replace("~", code)
    return rows


def metadata(s: Site, labels: dict[str, Any], rating: Rating) -> tuple[list[tuple[str, str]], dict[str, Any]]:
    price = "".join(labels["price"])
    if price and s.maybe(0.2):
        price = f"{float(price) * s.rng.choice([0.85, 1.1, 1.25]):.2f}"
    offer = {
        "@type": "Offer",
        "price": price,
        "priceCurrency": currency(s),
        "availability": f"https://schema.org/{'InStock' if s.has('fixed state', 0.15) else labels['availability'][0]}",
    }
    json_ld = {"@type": "Product", "name": labels["title"], "image": labels["image"], "offers": offer}
    json_ld |= {key: "".join(labels[key]) for key in ("sku", "brand")}
    if rating.reviews and s.has("declared rating", 0.7):
        if not labels["rating"]:  # a mean that is only declared may count or not
            del labels["rating"]
        json_ld["aggregateRating"] = {"ratingValue": rating.mean, "reviewCount": rating.reviews}
    meta = [("og:type", "product"), ("og:image", labels["image"])]
    meta += [("product:price:amount", price), ("product:price:currency", currency(s))] * s.has("og price")
    if s.has("summary", 0.5):  # many an engine declares the description's first paragraph
        meta.append(("og:description", labels["description"].partition("\n")[0]))
    return meta, json_ld


def product(s: Site) -> Page:
    """A terse shop says little, and of a sold-out product less than of those in the strip below it."""
    terse = s.has("terse", 0.22)
    brand, in_stock, image = s.say("brand"), s.maybe(0.55 if terse else 0.68), s.picture_url()
    title = f"{brand} {s.say('product')}" if s.maybe(0.7) else s.say("product")
    state = "InStock" if in_stock else "OutOfStock"
    labels: dict[str, Any] = {"title": title, "availability": [state], "image": image, "sku": [], "brand": []}
    labels |= {"sales_count": None, "stock_count": None, "price": [], "regular_price": []}
    labels |= {"rating": None, "review_count": None, "specs": ""}
    name = s.headline("product_name", title, (16, 16, 18, 20, 24) if s.zh else (20, 24, 28, 32, 36))
    slogan = s.el("slogan", s.say("promo"), css=f"color:{s.accent}") if s.has("slogan", 0.35) and not terse else ""
    priced = in_stock or s.maybe(0.25 if terse else 0.55)
    prices, rating = price_box(s, labels) if priced else "", Rating(0, 0, "0") if terse else draw_rating(s)
    if terse:
        lines = [s.el("stock", s.word("in_stock" if in_stock else "gone"))] * (not in_stock or s.has("stock line"))
        form = s.button("buy", s.word("buy")) * (in_stock and s.has("terse button", 0.8))
    else:
        lines, form = facts(s, labels, brand, in_stock, rating), order_form(s, in_stock)
    cut = s.pick("facts above the price", 0, 0, 1, 2)
    summary = "".join([slogan, *lines[:cut], prices, *lines[cut:]])
    about = description(s, terse or s.has("short description", 0.2)) if s.maybe(0.92) else ""
    labels["description"] = text_of(about)
    beside = s.has("description beside", 0.7 if terse else 0.1 if s.zh else 0.4)
    above = s.has("name above", 0.2)
    info = s.el("info", name * (not above), summary, *s.order("info", form, about * beside))
    side = s.pick("picture", 300, 350, 400, 450)
    thumbnails = s.el("thumbnails", *(s.picture(56, 56) + " " for _ in s.times(0, 5 * (not terse))))
    gallery = s.el("gallery", s.el("photo", s.picture(side, side, title * s.has("alt"), image)), thumbnails)
    top = s.columns("product", *[(gallery, 42), (info, 58)][:: s.pick("gallery side", 1, 1, 1, 1, -1)])
    table = specs(s, labels, codes(s, labels)) if s.has("specs", 0.25 if terse else 0.7) else ""
    titles = [s.word("details"), s.word("specs"), s.word("reviews_heading")]
    tabs = s.row("tabs", titles, "background:#f3f3f3;padding:8px;") if s.has("tabs") else s.heading(titles[0])
    details = "".join(s.order("details", table, about * (not beside)))
    across = s.pick("across", 4, 5)
    strip = cards(s, s.rng.choice([1, 2, across, across, 2 * across]), across)
    after = [s.el("related", s.heading(s.say("also")), strip) * (terse or s.has("also", 0.75))]
    if not terse:
        after += [
            reviews(s, rating, labels) if s.has("reviews", 0.65) and s.has("review list", 0.8) else "",
            s.el("notice", s.prose("policy", 2, 3), css=s.small + "margin:16px 0") * s.has("policy", 0.4),
            terms_of_sale(s) * s.has("terms of sale", 0.35),
            shop_rating(s) * s.has("shop rating below", 0.15),
        ]
    labels["main_text"] = text_of(name + summary + about * beside + details)
    meta, json_ld = metadata(s, labels, rating)
    main = name * above + top + s.el("details", tabs * bool(details and not terse), details)
    return Page(main + "".join(s.order("after", *after)), labels, meta, json_ld)


def classified(s: Site) -> Page:
    """A private seller's advertisement: a price, a date and a way to write to them, but no basket."""
    title, value, image = s.say("product"), amount(s), s.picture_url()
    about = s.el(
        "description", *(s.el("", s.prose(pool, 1, 2), tag="p") for pool in ("pitch", "chat")[: s.rng.randint(1, 2)])
    )
    price = s.el("price", money(s, value), css=f"font-size:{s.pick('price size', 16, 20, 26)}px;font-weight:700")
    posted = s.el("post_time", s.word("posted", s.date(s.moment())), " ", s.say("city"), css=s.small)
    seller = s.el(
        "seller", s.link(s.say("user"), "user", "", "user"), s.el("", s.button("submit", s.word("contact_seller")))
    )
    head = s.headline("product_name", title, (18, 20, 24, 28)) + "".join(s.order("ad head", price, posted))
    photo = s.el("photo", s.picture(*[s.pick("picture", 320, 480, 600)] * 2, title * s.has("alt"), image))
    main = "".join(s.order("ad", head, photo)) + s.heading(s.word("details")) * s.has("details") + about
    main = s.columns("product", (main, 70), (seller, 30)) if s.has("seller beside") else main + seller
    main += s.el("related", s.heading(s.say("also")), cards(s, 4, 4)) * s.has("also")
    labels = {"title": title, "price": [f"{value:.2f}"], "regular_price": [], "currency": currency(s), "image": image}
    return Page(main, labels | {"description": text_of(about), "sku": [], "brand": []})
