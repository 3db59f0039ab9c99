"""Exported items of every type are valid by `vbspider json-schema`, and spoiled ones are not."""

import json

import pytest
from conftest import CHECKOUT
from jsonschema import Draft202012Validator

from vbspider.schema.page_types import TYPES

SITES = CHECKOUT / "sample_sites"
OWN = {"spade": "31.50", "trowel": "8.90", "shears": "27.20"}


@pytest.fixture
def validator(run):
    def made(*arguments):
        outcome = run("vbspider", "json-schema", *arguments)
        assert outcome.code == 0, outcome.err
        Draft202012Validator.check_schema(schema := json.loads(outcome.out))
        return Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)

    return made


def test_the_sample_sites_items_are_valid(run, validator):
    items = run("vbspider", "extract", *SITES.glob("*_*"), "--render", "markup", "--schema-org").items
    assert {item["page_type"] for item in items} == set(TYPES)
    any_item, product = validator(), validator("--type", "Product")
    for item in items:
        any_item.validate(item)
        assert product.is_valid(item) == (item["page_type"] == "product")
        assert list(item) == list(any_item.schema["$defs"][item["page_type"]]["properties"])

    item = next(item for item in items if item.get("variants"))
    faults = [{"price": 20}, {"price": "£20"}, {"availability": "Soon"}, {"variants": [{}]}, {"keywords": None}]
    assert not any(any_item.is_valid(item | fault) for fault in faults)


def test_a_models_own_types_and_fields_are_described(run, validator, tmp_path):
    (tmp_path / "schema.toml").write_text('[tool]\n"批发价" = "money"\n[product]\nsizes = "list"\n', "utf-8")
    lines = (
        {"url": f"https://tools.example/{name}", "page": str(SITES / f"supplier/{name}.html"), "page_type": "tool"}
        | {"labels": {"批发价": price}}
        for name, price in OWN.items()
    )
    (tmp_path / "labels.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert run("vbspider", "train", "labels.jsonl", "-o", "model", "--cache", "cache").code == 0
    any_item = validator("--model", "model")
    page = SITES / "supplier/rake.html", "--url", "https://tools.example/rake", "--model", "model"
    tool, product = (run("vbspider", "extract", *page, "--type", name).items[0] for name in ("tool", "product"))
    assert (tool["批发价"], product["sizes"]) == ("17.75", [])
    any_item.validate(tool)
    any_item.validate(product)
    assert not any_item.is_valid(tool | {"批发价": 17.75})
    assert not any_item.is_valid(product | {"sizes": "large"})


@pytest.mark.parametrize(("option", "advice"), [("--type", "use one of news, product"), ("--model", "vbspider train")])
def test_an_unknown_type_or_model_is_named(run, option, advice):
    outcome = run("vbspider", "json-schema", option, "recipes")
    assert (outcome.code, outcome.out) == (1, "")
    assert "recipes" in outcome.err and advice in outcome.err
