"""The `allow` and `deny` expressions that a short crawl of a site bears out."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

from vbspider.fetch.addresses import address_key
from vbspider.schema.links import LIKELY, Link
from vbspider.spiders.discovery.patterns import (
    AddressPattern,
    is_view,
    outline_at,
    pattern_of,
    query_regex,
    regex_of,
    spelt,
)
from vbspider.spiders.limits import Limits, read_patterns
from vbspider.spiders.mapping import MappedPage

MOST_FOLDERS = 3  # things in more top folders than this are likely to be in further ones too
ENOUGH_PAGES = 3  # of one kind, to judge by them


def allowing(page_type: str, pages: Sequence[MappedPage], links: Mapping[str, list[Link]]) -> list[str]:
    """What the addresses of the type's things begin with. Empty where nothing tells them from other addresses.

    A listing's entry of a kind that the crawl has hardly read may lead to such a thing too.
    """
    things = [page.url for page in pages if page.is_thing and page.page_type == page_type]
    tried = Counter(map(outline_at, links))
    unread = {link.url for own in links.values() for link in own if link.listed == "entry"}.difference(links)
    urls = things + [url for url in unread if tried[outline_at(url)] < ENOUGH_PAGES]
    by_folder: dict[str, list[str]] = defaultdict(list)
    for url in urls:
        pattern = pattern_of(address_key(url))
        by_folder["".join(_folders(pattern)[:1])].append(pattern)
    found = sorted(map(_shared_start, by_folder.values()))
    limits = Limits(allow=read_patterns("allow", found))
    is_true = all(found) and all(map(str.isprintable, found)) and all(map(limits.allows, urls))
    return found if is_true and len(found) <= MOST_FOLDERS else []


def denying(
    patterns: Iterable[AddressPattern], needed: set[str], pages: Sequence[MappedPage], links: Mapping[str, list[Link]]
) -> dict[str, str]:
    """An expression for each pattern that gave nothing, if a crawl with it reaches each thing, listing and `needed`."""
    useful = [page for page in pages if page.is_thing or page.page_type == "listing"]
    needed = needed | {url for page in useful for url in page.addresses}
    kinds, things = {outline_at(page.url) for page in useful}, {page.url for page in pages if page.is_thing}
    alike = needed | {url for url in {link.url for own in links.values() for link in own} if outline_at(url) in kinds}
    # For each page: the links that must stay open while it is read, and those that must not be lost with it.
    leads = {
        source: {link.url for link in own if link.in_pager or (source not in things and _is_entry(link))}
        for source, own in links.items()
    }
    worthy = {source: leads[source] | {link.url for link in own} & alike for source, own in links.items()}
    denied: dict[str, str] = {}
    for pattern in patterns:
        if regex := _waste_regex(pattern):
            denies = Limits(deny=read_patterns("deny", [*denied.values(), regex])).denies
            kept = [source for source in links if not denies(source)]
            lost = set[str]().union(*worthy.values()).difference(*(worthy[source] for source in kept))
            if not any(map(denies, needed.union(*(leads[source] for source in kept)))) and all(map(denies, lost)):
                denied[pattern.form] = regex
    return denied


def _is_entry(link: Link) -> bool:
    return link.score >= LIKELY or bool(link.listed)


def _waste_regex(pattern: AddressPattern) -> str | None:
    """A pattern of wildcards alone would match pages of any kind, so the folder of its examples stands for it."""
    if "thing" in pattern.counts or (sum(pattern.counts.values()) < ENOUGH_PAGES and not is_view(pattern.form)):
        return None
    regex = pattern.regex
    if not _is_named(pattern.form):
        outline, *others = set(map(outline_at, pattern.examples))
        regex = regex_of(outline) if _is_named(outline) and not others else ""
    return regex if regex.isprintable() else None


def _is_named(form: str) -> bool:
    return any(map(str.isalpha, form.partition("/")[2]))


def _folders(pattern: str) -> list[str]:
    return pattern.partition("?")[0].split("/")[1:]


def _shared_start(patterns: Sequence[str]) -> str:
    """An expression for the folders that they share, or for their script and shared parameters."""
    paths = list(map(_folders, patterns))
    shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))]
    queries = [set(filter(None, pattern.partition("?")[2].split("&"))) for pattern in patterns]
    if (pairs := set.intersection(*queries)) and all(path == shared for path in paths):
        return "^https?://[^/]+" + spelt("".join(f"/{name}" for name in shared)) + "[^?]*" + query_regex(sorted(pairs))
    if len(shared) > 1 and shared in paths:
        shared.pop()  # the last part is each thing's own name
    if not "".join(shared).strip("*"):
        return ""
    return "^https?://[^/]+" + spelt("/" + "/".join(shared)) + "/" * all(len(path) > len(shared) for path in paths)
