"""What themes.toml says about each theme. Its selectors are CSS selectors."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DECLARED = Path(__file__).with_name("themes.toml")


@dataclass(frozen=True)
class Card:
    """One of a template's repeated products. The other selectors look inside `box`."""

    box: str
    name: str
    price: str
    image: str = "img"
    classes: str = ""  # those that the engine works out
    words: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Template:
    folder: str
    file: str
    name: str  # the heading
    crumbs: str  # the theme's list of breadcrumbs, or else what a trail goes before
    body: str = ""  # the template that a Handlebars layout wraps
    drop: str = ""
    card: Card | None = None
    # The rest is for product pages.
    price: str = ""
    price_box: str = ""  # what holds the price, and goes with it
    image: str = ""
    image_heights: list[int] = field(default_factory=lambda: [600, 600, 400, 700])  # at a width of 600
    buy: str = ""
    sku: str = ""
    summary: str = ""  # the place for a description beside the picture
    details: str = ""  # what the description, the specifications and the reviews are appended to
    add: dict[str, str] = field(default_factory=dict)  # markup that the template lacks, by the element before it


@dataclass(frozen=True)
class Theme:
    name: str
    styles: list[str]
    product: Template
    listing: Template | None = None
    split: str = "train"
    skins: list[str] = field(default_factory=lambda: [""])  # a shop takes one, for the {skin} in `styles`
    false: str = ""  # a pattern for the templates' conditions that do not hold
    pasted: dict[str, str] = field(default_factory=dict)  # the template that a custom tag stands for
    drop: str = ""
    menu: str = ""  # items to repeat as the shop's categories
    words: dict[str, str] = field(default_factory=dict)  # the word pool of each piece of fixed text
    old_price: str = ""  # the theme's markup for a former price, which stands at `~`
    table: str = "table"  # the classes of a table


def _template(given: dict[str, Any], folder: str) -> Template:
    card = Card(**given["card"]) if "card" in given else None
    keys: dict[str, Any] = {"folder": folder} | given | {"card": card}
    return Template(**keys)


def read_themes(path: Path = DECLARED) -> list[Theme]:
    themes = []
    for name, given in tomllib.loads(path.read_text("utf-8")).items():
        folder = given.pop("folder", "")
        templates = {kind: _template(given[kind], folder) for kind in ("product", "listing") if kind in given}
        themes.append(Theme(name, **given | templates))
    return themes
