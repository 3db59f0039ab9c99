"""The entity that a page declares as its subject, nested and spelled as the page has it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import orjson

from vbspider.values.addresses import is_same_page
from vbspider.values.head import Head
from vbspider.values.microdata import nested
from vbspider.values.schema_nodes import is_article, lowered, many, parse_jsonld, types_of

Entity = dict[str, Any]

DEEPEST = 24  # deeper data is cut off, as JSON writers refuse it
# What a site says of itself or of a page's furniture, on every page.
FURNITURE = {"website", "breadcrumblist", "sitenavigationelement", "wpheader", "wpfooter", "wpsidebar", "searchaction"}
SUPPORTING = {"organization", "newsmediaorganization", "corporation", "person", "imageobject", "videoobject", "blog"}
# LocalBusiness has over a hundred subtypes, such as Dentist and Bakery. They are known by these properties.
OF_FIRMS = {"address", "telephone", "openinghours", "openinghoursspecification", "pricerange", "geo"}


def _entities(value: Any, is_main: bool = False, depth: int = 0) -> Iterator[tuple[Entity, bool]]:
    """Each with whether another names it as its main entity."""
    for one in many(value) if depth < 4 else ():
        if isinstance(one, list):
            yield from _entities(one, is_main, depth + 1)
        elif isinstance(one, dict):
            node = lowered(one)
            if types_of(node):
                yield one, is_main
            yield from _entities(node.get("@graph"), False, depth + 1)
            if len(many(node.get("mainentity"))) == 1 and "faqpage" not in types_of(node):
                yield from _entities(node["mainentity"], True, depth + 1)


def _rank(entity: Entity, is_main: bool, title: str, url: str) -> tuple[int, bool, bool, int]:
    """A recipe or a product goes before the article around it, and that before the web page around both."""
    node = lowered(entity)
    kinds = types_of(node)
    name = next((one for key in ("name", "headline") for one in many(node.get(key)) if isinstance(one, str)), "")
    links = [one for key in ("url", "@id", "mainentityofpage") for one in many(node.get(key)) if isinstance(one, str)]
    is_here = any(is_same_page(link, [url]) for link in links[:6] if link[:1] not in "#_")
    is_named = bool(name) and name.casefold()[:35] in title.casefold()
    opens_title = is_named and title.casefold().startswith(name.casefold())
    if all(kind.endswith("page") for kind in kinds):
        level = 1
    elif kinds <= SUPPORTING and not is_main:
        level = 2 if opens_title and "imageobject" not in kinds else 0
    elif any(map(is_article, kinds)) or "itemlist" in kinds:
        level = 3
    elif not (is_main or is_here or is_named or not links):
        level = 0
    else:  # a site declares its own firm on every page, and has its name in every title
        is_firm = "localbusiness" in kinds or not OF_FIRMS.isdisjoint(node)
        level = 2 if is_firm and not (is_main or (is_here and opens_title)) else 4
    return level, is_main or is_here, is_named, len(entity)


def _plain(value: Any, is_microdata: bool, depth: int = 0) -> Any:
    """Microdata has a list for every property, and notes of the layout script's own."""
    if depth > DEEPEST:
        return None
    if isinstance(value, list):
        parts = [_plain(one, is_microdata, depth + 1) for one in value]
        return parts[0] if is_microdata and len(parts) == 1 else parts
    if isinstance(value, dict):
        notes = ("@link", "@property") if is_microdata else ()
        return {str(key): _plain(one, is_microdata, depth + 1) for key, one in value.items() if key not in notes}
    return value


def main_entity(head: Head, url: str) -> Entity | None:
    """From JSON-LD or microdata. None if the page declares only its site and its furniture."""
    scripted = _entities([parse_jsonld(script) for script in head.get("jsonld") or () if script])
    marked_up = _entities(head["microdata_items"] if "microdata_items" in head else nested(head.get("microdata") or ()))
    ranked = [
        (_rank(entity, is_main, head.get("title") or "", url), is_microdata, entity)
        for is_microdata, found in ((False, scripted), (True, marked_up))
        for entity, is_main in found
        if not types_of(lowered(entity)) <= FURNITURE
    ]
    best = max(ranked, key=lambda one: (one[0][0], not one[1], one[0]), default=None)
    if not best or not best[0][0]:
        return None
    entity: Entity = _plain(best[2], best[1])
    try:
        orjson.dumps(entity)
    except TypeError:  # a repaired script may hold what JSON cannot, such as half a surrogate pair
        return None
    return entity
