"""The order in which links are followed: a listing's entries, its next page, its sub-categories, and then the rest."""

from __future__ import annotations

from typing import Any

from vbspider.fetch.addresses import added_path, address_key
from vbspider.schema.links import Link
from vbspider.spiders.discovery.link_trials import Family

ENTRY_RANK, NEXT_RANK, SECTION_RANK = 0.9, 0.8, 0.7
LOOKS_RANK = 0.6  # of any other link that looks just like a headline


class LinkOrder:
    def __init__(self) -> None:
        self._sections: set[Family] = set()

    def rank(self, link: Link, source: str, meta: dict[str, Any], *, on_listing: bool) -> float:
        """From 0 to 1. `source` is the key of the link's page. Notes in `meta` that a sub-category need not wait."""
        if on_listing and link.listed:
            return ENTRY_RANK if link.listed == "entry" else NEXT_RANK
        if on_listing and self._is_section(link, source, meta):
            meta["vb_first_try"] = True
            return SECTION_RANK
        return link.score * LOOKS_RANK

    def _is_section(self, link: Link, source: str, meta: dict[str, Any]) -> bool:
        """It lies one step below the listing's address, by a name that others do not have below them, as "feed" is."""
        is_below = added_path(address_key(link.url), source).count("/") == 1 and "?" not in link.url
        if not is_below or link.role or meta["vb_trust"] == "action":
            return False
        if family := meta.get("vb_family"):
            if family.kind != "path" or family in self._sections:
                return False
            self._sections.add(family)
        return True
