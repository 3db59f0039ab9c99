"""A shop with sales, sold-out products, reviews, and a product that has no price."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from .things import Content, Edits, Product
from .writer import Writer


def shop() -> Content:
    writer = Writer("shop")
    products = [_product(writer, number, *row) for number, row in enumerate(writer.words["products"], 1)]
    edits = Edits(
        added=products[-2:],
        changed=[
            replace(products[0], price="21.50"),
            replace(products[2], stock=0),
            replace(products[6], stock=12),
        ],
        removed=[products[10]],
        touched=[replace(products[1], reviews=products[1].reviews + writer.replies(1, day=200))],
    )
    return writer.content(products[:-2], edits)


def _product(writer: Writer, number: int, category: int, name: str, price: str, lead: str) -> Product:
    on_sale = price and number % 5 == 0
    return Product(
        id=number,
        name=name,
        category=writer.words["categories"][category],
        sku=f"FW-{1000 + 37 * number}",
        price=price or None,
        regular_price=f"{round(Decimal(price) * Decimal('1.3')) + 1}.00" if on_sale else None,
        currency=writer.words["currency"],
        stock=0 if number % 7 == 0 else writer.random.randint(2, 60),
        paragraphs=[lead, *writer.paragraphs("sentences", number % 4)],
        related=writer.random.sample(range(1, min(number, 13)), 4) if number > 4 and number % 3 != 1 else [],
        reviews=writer.replies([0, 2, 0, 1, 5, 0][number % 6], day=3 * number),
    )
