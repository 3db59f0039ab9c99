"""The one use of dateparser's private data files. tests/values/test_dateparser_compat.py checks their shape."""

import importlib.util
from functools import cache
from pathlib import Path
from typing import Any


@cache
def language_data(language: str) -> dict[str, Any]:
    """One language's file, run on its own: importing the dateparser package takes a third of a second."""
    package = importlib.util.find_spec("dateparser")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("vbspider reads month names from dateparser: run `pip install dateparser`")
    path = Path(package.origin).parent / "data" / "date_translation_data" / f"{language}.py"
    spec = importlib.util.spec_from_file_location(f"dateparser_{language}", path)
    if spec is None or spec.loader is None or not path.exists():
        return {}
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return dict(module.info)
