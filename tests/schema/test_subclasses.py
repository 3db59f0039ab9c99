"""A user's subclass of an item class is no new page type."""

import subprocess
import sys
from dataclasses import dataclass

from vbspider.schema.fields import Kind, fields_of
from vbspider.schema.types.product import ProductItem

SCRIPT = """
from dataclasses import dataclass
from vbspider.schema.items import Item

class Plain(Item):
    pass

@dataclass(kw_only=True)
class Own(Item):
    page_type: str = "own"

import vbspider
from scrapy.http import HtmlResponse
from vbspider.schema.page_types import TYPES

print(vbspider.Page(HtmlResponse("https://site.example/"), "news").page_type, "own" in TYPES)
"""


def test_subclasses_that_exist_before_the_page_types_are_loaded():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.stdout.split() == ["news", "False"], done.stderr


def test_a_subclass_keeps_the_declarations_and_its_own_fields_are_text():
    @dataclass(kw_only=True)
    class Own(ProductItem):
        currency: str | None = "EUR"
        shelf: str | None = None

    fields = fields_of(Own(url="https://site.example/"))
    assert [fields[name].kind for name in ("price", "currency", "shelf")] == [Kind.MONEY, Kind.CURRENCY, Kind.TEXT]
    assert "shelf" not in fields_of(ProductItem)
