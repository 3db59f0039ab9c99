"""Each theme as a shop in each language, written with its stylesheets and labels."""

import json
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from lxml.html import HtmlElement, tostring

from training_data.site import Site
from training_data.themes.declarations import Theme
from training_data.themes.listing import listing_page
from training_data.themes.packages import ThemeError
from training_data.themes.product import product_page
from training_data.themes.skeleton import stylesheet

# How many times a theme is set up in each language, each time with other wording and habits.
SETUPS = {"zh": 5, "en": 5, "de": 1, "fr": 1, "es": 1, "ja": 1, "ru": 1, "pt": 1}
PRODUCTS_PER_SETUP = 2
SHARE_WITH_LISTING = 0.8


def _declared(s: Site, labels: dict[str, Any]) -> str:
    """A product's JSON-LD, where the shop has it. A fifth of the declared prices are stale, as in real shops."""
    if not labels.get("price") or not s.has("json-ld", 0.3):
        return ""
    offer = {"@type": "Offer", "price": f"{float(labels['price'][0]) * (1.1 if s.maybe(0.2) else 1):.2f}"}
    offer |= {"priceCurrency": labels["currency"], "availability": f"https://schema.org/{labels['availability'][0]}"}
    product = {"@type": "Product", "name": labels["title"], "image": labels["image"], "offers": offer}
    return f'<script type="application/ld+json">{json.dumps(product, ensure_ascii=False)}</script>'


def _document(s: Site, body: HtmlElement, labels: dict[str, Any], sheets: list[str]) -> str:
    title = labels["title"] + s.pick("title", " - ", " | ", " – ") + s.name if s.has("own title", 0.85) else s.name
    head = f'<meta charset="utf-8"><title>{escape(title)}</title>{_declared(s, labels)}'
    head += "".join(f'<link rel="stylesheet" href="/styles/{name}">' for name in sheets)
    head += "<style>" + "".join(f"[{name}]{{{rule}}}" for rule, name in s.rules.items()) + "</style>"
    return (
        f'<!DOCTYPE html>\n<html lang="{s.language}"><head>{head}</head>{tostring(body, encoding="unicode")}</html>\n'
    )


def _shop_pages(s: Site, theme: Theme) -> Iterator[tuple[str, HtmlElement, dict[str, Any]]]:
    try:
        for _ in range(PRODUCTS_PER_SETUP):
            yield "product", *product_page(s, theme)
        if theme.listing and s.has("listing", SHARE_WITH_LISTING):
            yield "listing", *listing_page(s, theme, theme.listing)
    except ThemeError as error:
        raise ThemeError(f"{theme.name}: {error}") from error


def write_pages(folder: Path, themes: Sequence[Theme], seed: int = 0) -> int:
    for part in ("pages", "styles"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    lines: dict[str, dict[str, Any]] = {}
    styles: dict[str, str] = {}
    setups = [(language, index) for language, number in SETUPS.items() for index in range(number)]
    for theme in themes:
        for language, index in setups:
            s = Site(f"{seed}/{theme.name}-{language}-{index}", language, "shop", set())
            s.origin = f"https://{language}.{theme.name}.example"
            sheets = dict(stylesheet(place.format(skin=s.pick("skin", *theme.skins))) for place in theme.styles)
            styles |= sheets
            for number, (page_type, body, labels) in enumerate(_shop_pages(s, theme)):
                page = f"pages/{theme.name}-{language}-{index}-{number}.html"
                (folder / page).write_bytes(_document(s, body, labels, list(sheets)).encode())
                line = {"url": s.origin + s.path, "page": page, "source": "generated", "split": theme.split}
                line |= {"page_type": page_type, "language": language}
                lines[line["url"]] = line | {"styled": True, "labels": labels, "model_labelled": []}
    for name, text in styles.items():
        (folder / "styles" / name).write_bytes(text.encode())
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines.values())
    (folder / "labels.jsonl").write_bytes(text.encode())
    return len(lines)
