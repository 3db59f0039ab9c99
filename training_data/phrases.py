"""Word pools. A line of `words/*.txt` is `key: one | another`; `{key}` and `{1-99}` expand in place."""

import re
from functools import cache
from pathlib import Path
from random import Random

SLOT = re.compile(r"\{(?:(\d+)-(\d+)|([a-z_]+))\}")


@cache
def pools(name: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    paths = sorted(Path(__file__).with_name("words").glob(f"{name}.*txt"))  # en.txt, en.forms.txt…
    for line in "".join(path.read_text("utf-8") for path in paths).splitlines():
        if line and not line.startswith("#"):
            key, options = line.split(": ", 1)
            found.setdefault(key, []).extend(options.split(" | "))
    return found


def options(language: str, key: str) -> list[str]:
    return pools(language).get(key) or pools("en")[key]


def expand(template: str, language: str, rng: Random) -> str:
    def fill(slot: re.Match[str]) -> str:
        low, high, key = slot.groups()
        if key:
            return expand(rng.choice(options(language, key)), language, rng)
        return str(rng.randint(int(low), int(high))).zfill(len(low))

    return SLOT.sub(fill, template)
