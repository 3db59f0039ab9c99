"""The two examples of docs/contributing.md, in a copy of the package."""

import json
import os
import re
import shutil

from conftest import CHECKOUT
from stories import SENTENCES

BLOCK = re.compile(r"```\w+\n# (vbspider/[\w/.]+)(?:, in (\w+))?\n(.*?)```", re.DOTALL)
MATERIALS = ["oak", "birch plywood", "cast iron", "wool felt", "stoneware", "brass", "linen"]
MAKERS = ["Fenwick", "Harlow Works", "Odell", "Tarn Forge", "Brisco"]
WRITERS = ["Ann Lee", "Tom Hale", "Edith Marsh", "Ivo Penhale"]
WARES = ["stool", "lamp", "kettle", "shelf", "tray", "clock"]
SITES = 24


def apply_examples(root):
    blocks = BLOCK.findall((CHECKOUT / "docs/contributing.md").read_text("utf-8"))
    for name, item_class, code in blocks:
        path = root / name
        if item_class:  # a line for that class
            text = re.sub(
                rf"(class {item_class}\(.*?page_type: .*?\n)",
                rf"\1    {code}",
                path.read_text("utf-8"),
                flags=re.DOTALL,
            )
        elif path.exists():  # lines for the tables of a TOML file
            text = path.read_text("utf-8")
            for table, line in re.findall(r"(\[\w+\])\n(.*\n)", code):
                end = text.index("\n", text.index(f"\n{table}") + 1) + 1
                text = text[:end] + line + text[end:]
        else:
            text = code
        path.write_text(text, "utf-8")
    return [name for name, _, _ in blocks]


def pick(values, number):
    return values[number % len(values)]


def page(title, main):
    return f"<!doctype html><title>{title}</title><nav><a href=/>Home</a></nav><h1>{title}</h1>{main}<footer>Contact"


def product(number):
    title, material = f"Harbour {pick(WARES, number)} no. {number}", pick(MATERIALS, number)
    main = f"<p class=price>£{number + 20}.00</p><button>Add to basket</button><ul><li>Colour: grey"
    main += f"<li>{pick(['Material:', 'Made of', '材质：'], number)} {material}</ul>"
    main += "<p>Delivery: 3 days</p><footer>Packing material: card</footer>"
    return page(title, main), {"title": title, "price": [f"{number + 20}.00"], "material": material}


def review(number):
    title, writer, maker = f"A month with {pick(WARES, number)} {number}", pick(WRITERS, number), pick(MAKERS, number)
    text = [sentence.format(f"Town {number}") for sentence in SENTENCES]
    main = f"<p>By {writer}, <time>{number + 1} March 2025</time></p><p>Brand: {maker}</p>"
    main += f"<article><p>{'<p>'.join(text)}</article><aside><p>Brand: see all"
    main += f"<p>Earlier: a week with a tent<p>By {pick(WRITERS, number + 1)}<p>{number + 1} May 2024</aside>"
    labels = {"title": title, "authors": [writer], "maker": maker, "content": "\n".join(text)}
    return page(title, main), labels | {"publication_date": [f"2025-03-{number + 1:02}"]}


def test_a_field_takes_one_declaration_and_a_page_type_one_module(run, tmp_path):
    shutil.copytree(CHECKOUT / "vbspider", tmp_path / "vbspider", ignore=shutil.ignore_patterns("__pycache__"))
    assert len(apply_examples(tmp_path)) == 3
    lines = []
    for make in (product, review):
        for number in range(SITES + 1):
            html, labels = make(number)
            name = f"{make.__name__}{number}"
            (tmp_path / f"{name}.html").write_text(html, "utf-8")
            line = {"url": f"https://{name}.example/a", "page": f"{name}.html", "page_type": make.__name__}
            lines += [json.dumps(line | {"labels": labels})] * (number < SITES)
    (tmp_path / "labels.jsonl").write_text("\n".join(lines))

    def vbspider(*arguments):
        outcome = run("vbspider", *arguments, env=os.environ | {"PYTHONPATH": str(tmp_path)})
        assert outcome.code == 0, outcome.err
        return outcome

    unseen = f"product{SITES}.html", f"review{SITES}.html"
    [before] = vbspider("extract", unseen[0], "--type", "product").items
    assert before["material"] is None  # the shipped model still reads the page
    vbspider("train", "labels.jsonl", "--from-scratch", "-o", "model", "--cache", "cache")
    items = {item["page_type"]: item for item in vbspider("extract", *unseen, "--model", "model").items}
    assert items["product"]["material"] == product(SITES)[1]["material"]
    labels = review(SITES)[1]
    assert {name: items["review"][name] for name in labels} == labels | {"publication_date": "2025-03-25"}
    assert vbspider("extract", unseen[1], "--model", "model", "--type", "review").items[0]["maker"] == labels["maker"]
