"""What a page states of itself in its markup, as a renderer hands it over."""

from typing import Any, TypedDict


class Head(TypedDict, total=False):
    title: str  # of the tab
    base: str  # the address in <base>
    lang: str
    meta: list[list[str]]  # each <meta>'s property or name in lower case, and its content
    links: list[list[str]]  # rel and href of the canonical, next, image and feed links
    jsonld: list[str]  # each script's text, unparsed
    microdata_items: list[dict[str, Any]]  # nested as JSON-LD is, with a list for each property
    microdata: list[list[str]]  # in format 1, in place of the items: type, the scope's property, property, value
    script_date: str  # a publication date in a script's data
    chosen_variants: list[dict[str, Any]]  # a product's, as its page showed them when each was chosen
