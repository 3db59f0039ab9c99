"""What microdata says of a page's main entity.

The rows are flat: each knows its own scope, but not the scopes around that. So their order stands in for nesting: an
offer or an author belongs to the product, article or comment that was last heard of.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from vbspider.values.schema_org import is_article
from vbspider.values.wording import words

_MAIN_SCOPES = {"", "mainentity", "mainentityofpage", "blogpost", "blogposts"}
_REPEATABLE = {"author", "keywords", "image", "price", "availability"}


@cache
def _fields(table: str) -> dict[str, str]:
    return {name: field for field, names in words("declared")["schema"][table].items() for name in names}


def microdata_types(rows: Sequence[Sequence[str]]) -> set[str]:
    return {kind.lower() for kind, scope, _, _ in rows if kind and scope.lower() in _MAIN_SCOPES}


def microdata_claims(rows: Sequence[Sequence[str]]) -> Iterator[tuple[str, str]]:
    """(field, value) in the page's order."""
    listed = words("declared")["types"]
    shop = not microdata_types(rows).isdisjoint(listed["product"])
    names: dict[str, str] = {}  # of the first product and the first article
    closed: set[str] = set()  # "product" and "work", once a second one has begun
    seen: set[str] = set()
    aside = False
    for kind, scope, properties, value in rows:
        kind, scopes = kind.lower(), scope.lower().split() or [""]
        main = not _MAIN_SCOPES.isdisjoint(scopes)
        product = kind in listed["product"]
        work = (
            is_article(kind) or kind.endswith("page") or kind in ("", "blog") or (kind in listed["work"] and not shop)
        )
        if main and (product or work):
            aside = aside and not kind
        elif product or work or kind in listed["aside"]:
            aside = (
                aside or product or not (kind.endswith(("rating", "list", "listitem", "element", "header")) or not kind)
            )
        for name in properties.lower().split():
            table, field = "work", None
            if (
                kind.endswith(("offer", "pricespecification"))
                or "offers" in scopes
                or (not kind and name in _fields("offer"))
            ):
                table, field = "product", _fields("offer").get(name)
            elif product:
                table, field = "product", (_fields("product").get(name) or _fields("offer").get(name)) if main else None
                if not main and "price" in seen:
                    closed.add(table)
            elif main and work:
                field = _fields("work").get(name) if name != "name" or is_article(kind) else None
            elif name == "name" and "brand" in scopes:
                table, field = "product", "brand"
            elif name == "name":
                field = next(
                    (_fields("work")[one] for one in scopes if one in ("author", "creator", "publisher")), None
                )
            if field is None or not value.strip():
                continue
            if (
                (field == "name" or name == "headline")
                and names.setdefault(table, value) != value
                and ("price" in seen or table == "work")
            ):
                closed.add(table)
            customer = table == "work" and (
                aside or (shop and not is_article(kind) and field in ("author", "published"))
            )
            if table not in closed and not customer and (field in _REPEATABLE or field not in seen):
                seen.add(field)
                yield field, value
