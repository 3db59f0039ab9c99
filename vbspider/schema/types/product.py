"""Products in a shop."""

from dataclasses import dataclass
from decimal import Decimal

from vbspider.schema.fields import Kind, declare, note
from vbspider.schema.items import Item, title_field
from vbspider.schema.page_type import PageType


@dataclass(kw_only=True)
class Variant:
    """A size, colour or other version of a product."""

    name: str | None = None
    sku: str | None = None
    gtin: str | None = None
    price: Decimal | None = None
    currency: str | None = None
    availability: str | None = None


@dataclass(kw_only=True)
class Spec:
    """One line of a product's specifications."""

    name: str
    value: str


@dataclass(kw_only=True)
class ProductItem(Item):
    """One product's page in a shop."""

    page_type: str = "product"
    name: str | None = title_field()
    price: Decimal | None = declare(Kind.MONEY, claim="price", key="p", expected=True, essential=True)
    regular_price: Decimal | None = declare(Kind.MONEY, cue="regular", part_of="price", key="r")
    price_max: Decimal | None = declare(Kind.MONEY, part_of="price")
    previous_price: Decimal | None = note(default=None)  # of a changed or gone product, as last exported
    currency: str | None = declare(Kind.CURRENCY, claim="currency", part_of="price", key="c", expected=True)
    availability: str | None = declare(Kind.AVAILABILITY, claim="availability", key="a")
    stock_count: int | None = declare(Kind.INTEGER, cue="stock", key="l")
    sales_count: int | None = declare(Kind.INTEGER, cue="sales", key="s")
    sku: str | None = declare(Kind.TEXT, cue="sku", claim="sku", key="k", spellings=True)
    gtin: str | None = declare(Kind.TEXT, spellings=True)
    brand: str | None = declare(Kind.TEXT, cue="brand", claim="brand", key="m", spellings=True)
    rating: float | None = declare(Kind.NUMBER, claim="rating", key="g", watched=False)
    rating_scale: float | None = declare(Kind.NUMBER, part_of="rating", watched=False)
    review_count: int | None = declare(Kind.INTEGER, claim="review_count", key="v", watched=False)
    specs: list[Spec] = declare(Kind.RECORDS, overlap=0.8, watched=False)  # a table may count reviews or stock
    images: list[str] = declare(Kind.IMAGES, part_of="image")
    variants: list[Variant] = declare(Kind.RECORDS)


TYPE = PageType(
    "product",
    ProductItem,
    place=2,
    reads=("description", "image"),
    learnt=("name", "price", "regular_price", "sku", "description"),
    sequence=("body", "title", "price"),
    region=(0.15, 0.1, 0.25),
    unwatched=("content", "breadcrumbs"),  # they tell of the products and categories that were visited before
)
