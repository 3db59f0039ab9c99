"""Few benchmarks run as tests, so a rename in the package could break the others unseen."""

import ast
from importlib import import_module
from importlib.util import resolve_name

import pytest
from conftest import CHECKOUT

pytestmark = pytest.mark.quick
OURS = ("vbspider", "benchmarks", "training_data")
FILES = [
    path.relative_to(CHECKOUT) for folder in ("benchmarks", "scripts") for path in CHECKOUT.glob(f"{folder}/**/*.py")
]


def test_every_module_and_name_that_they_import_from_the_project_exists():
    """Only the package is really imported: some benchmarks need large libraries, or run inside a site's engine."""
    missing, checked = [], 0
    for file in FILES:
        for node in ast.walk(ast.parse((CHECKOUT / file).read_bytes())):
            if not isinstance(node, ast.ImportFrom):
                continue
            module = resolve_name("." * node.level + (node.module or ""), ".".join(file.parts[:-1]))
            if module.partition(".")[0] in OURS:
                checked += 1
                missing += [f"{file}: {module}.{one.name}" for one in node.names if not exists(module, one.name)]
    assert checked > len(FILES) / 2
    assert missing == []


def is_module(name):
    path = CHECKOUT.joinpath(*name.split("."))
    return path.is_dir() or path.with_suffix(".py").exists()


def exists(module, name):
    if not is_module(module) or not module.startswith("vbspider"):
        return is_module(module)
    return is_module(f"{module}.{name}") or hasattr(import_module(module), name)
