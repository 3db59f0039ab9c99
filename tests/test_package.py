"""Rules for the package as a whole."""

import ast
import re
import tomllib
from collections import defaultdict
from pkgutil import resolve_name

import pytest
from conftest import CHECKOUT

pytestmark = pytest.mark.quick

# Every name that the docs of release 0.1.0 let a user import.
RELEASED = {
    "vbspider": "Addon Extractor NewsItem Page PageError PageItem PaperItem ProductItem ThreadItem extract",
    "vbspider.analysis": "Options trace",
    "vbspider.errors": "BrowserError InputError ModelError PageError VbspiderError",
    "vbspider.evaluation.redesign": "redesign",
    "vbspider.pixels.verdicts": "classify feed",
    "vbspider.report.stage": "Stage",
    "vbspider.saved": "read_input",
    "vbspider.scrapy_ext.feeds": "CsvExporter JsonLinesExporter",
    "vbspider.scrapy_ext.middlewares": "GuardMiddleware RenderMiddleware SegmentMiddleware",
    "vbspider.scrapy_ext.pipelines": "FocusPipeline LabelPipeline",
    "vbspider.scrapy_ext.summary": "Summary",
    "vbspider.serialise": "json_line",
    "vbspider.settings": "ADDONS",
}
DOTTED = re.compile(r"(?<![\w/.-])vbspider(?:\.[A-Za-z_]\w*)+")
IMPORT = re.compile(r"^from (vbspider[\w.]*) import ([\w, ]+)$", re.MULTILINE)
SYSTEMD_UNITS = {"vbspider.service", "vbspider.timer"}


@pytest.mark.parametrize("name", [f"{module}:{name}" for module, names in RELEASED.items() for name in names.split()])
def test_a_released_name_still_imports(name):
    assert resolve_name(name) is not None


@pytest.mark.parametrize(
    "page", [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))], ids=lambda one: one.name
)
def test_every_name_in_the_docs_imports(page):
    text = page.read_text("utf-8")
    imported = {f"{module}:{name.strip()}" for module, names in IMPORT.findall(text) for name in names.split(",")}
    for name in (set(DOTTED.findall(text)) | imported) - SYSTEMD_UNITS:
        assert resolve_name(name) is not None, name


def test_no_two_classes_share_a_name():
    modules = defaultdict(list)
    for path in CHECKOUT.glob("vbspider/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                modules[node.name.lstrip("_")].append(str(path.relative_to(CHECKOUT)))
    assert "Snapshot" in modules
    assert {name: paths for name, paths in modules.items() if len(paths) > 1} == {}


def test_the_contributors_guide_has_the_layers_in_their_order():
    contracts = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["contracts"]
    table = (CHECKOUT / "docs/contributing.md").read_text("utf-8").partition("| Layer |")[2].partition("\n\n")[0]
    rows = [re.findall(r"`(\w+)", row.split("|")[1]) for row in table.splitlines()[2:]]
    assert rows == [layer.split(" | ") for layer in contracts[0]["layers"] if layer != "__main__"]
