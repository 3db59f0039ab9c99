"""Schema files, and the items that they give."""

import dataclasses
import pickle
import subprocess
import sys
from copy import deepcopy
from decimal import Decimal

import orjson
import pytest
from itemadapter import ItemAdapter

from vbspider import ProductItem
from vbspider.errors import InputError
from vbspider.schema.own import BUILT_IN
from vbspider.schema.own_file import parse_schema, read_schema, write_schema
from vbspider.schema.page_types import usual_value
from vbspider.schema.serialise import json_line

TEXT = '[course]\ntopics = "list"\nclass = "integer"\nprice = "text"\n\n[product]\ndeposit = "money"\n'
SCHEMA = parse_schema(TEXT, "own.toml")


def test_a_new_type_has_the_common_fields_a_title_and_its_own():
    item = SCHEMA.types["course"].new_item("https://a.example/")
    ItemAdapter(item)["class"] = 3
    line = orjson.loads(json_line(dataclasses.replace(item, title="Welding")))
    assert (line["page_type"], line["title"], line["topics"], line["class"]) == ("course", "Welding", [], 3)
    assert "confidence" in line
    assert deepcopy(item) == item
    assert "class=3" in repr(item)


def test_a_built_in_type_gains_a_field_in_that_schema_alone():
    item = SCHEMA.types["product"].new_item("https://a.example/")
    assert isinstance(item, ProductItem)
    assert "deposit" in ItemAdapter(item).asdict()
    assert "deposit" not in BUILT_IN.types["product"].fields
    with pytest.raises(InputError, match="not a page type"):
        BUILT_IN.checked("course")


def test_an_item_opens_in_a_process_that_never_saw_its_schema():
    item = SCHEMA.types["product"].item(url="https://a.example/", deposit=Decimal("5.00"))
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).deposit, 'numpy' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(item), capture_output=True, check=True)
    assert done.stdout.split() == [b"5.00", b"False"]


def test_a_field_of_a_built_in_name_and_another_kind_is_not_mistaken_for_it():
    assert usual_value(SCHEMA.types["course"].item(url="", price="free"), "price") is None
    assert usual_value(ProductItem(url="", price=Decimal(2)), "price") == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_file_reads_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "own.toml"
    path.write_bytes('[Flat]\r\n\r\n租金 = "Money"  # 每月\r\nRooms = "integer"\r\n'.encode(encoding))
    schema = read_schema(path)
    assert schema.tables == (("flat", (("租金", "money"), ("rooms", "integer"))),)
    write_schema(schema, path)
    assert read_schema(path) == schema


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[job]\npay = "money"\nplace = "txt"', "line 3: place has the kind 'txt': did you mean \"text\""),
        ("[job]\n\npay = money", "line 3: 'pay = money' is not TOML"),
        ('pay = "money"', "line 1: pay belongs to no page type"),
        ('[job]\nend-date = "date"', "line 2: .* such as end_date"),
        ('[job]\nurl = "url"', "line 2: vbspider uses the name url itself"),
        ('[job]\nimage = "integer"', 'line 2: every item has image, of the kind "image"'),
        ('[job]\nprice = "money"\n[product]\nprice = "money"', "line 4: product items have price already"),
        ('[job]\npay = "money"\nPay = "text"', "line 3: Pay is declared twice"),
    ],
)
def test_a_bad_schema_is_refused_with_its_line_and_cause(text, message):
    with pytest.raises(InputError, match=f"own.toml, {message}"):
        parse_schema(text, "own.toml")


def test_adding_to_a_file_keeps_its_comments(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text('# ours\n[job]\npay = "money"  # a year\n\n[flat]\n')
    write_schema(read_schema(path).with_field("job", "place", "text").with_type("talk"), path)
    assert path.read_text() == '# ours\n[job]\npay = "money"  # a year\nplace = "text"\n\n[flat]\n\n[talk]\n'
