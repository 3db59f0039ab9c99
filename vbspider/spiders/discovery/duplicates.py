"""Whether two pages show the same product, article, paper or thread.

What they say must agree. How closely depends on what ties them: a canonical address, a link, or an address that
extends the other. Pages that nothing ties must agree in everything.
"""

from __future__ import annotations

import re
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING
from zlib import crc32

from vbspider.fetch.addresses import (
    added_parameters,
    added_path,
    address_key,
    is_home,
    shorter_addresses,
    site_name,
    slug_of,
    split_key,
    untracked,
)
from vbspider.schema.fields import fields_of
from vbspider.schema.items import title_of
from vbspider.schema.page_types import usual_value
from vbspider.schema.types.paper import PaperItem
from vbspider.schema.types.product import ProductItem
from vbspider.schema.types.thread import ThreadItem

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.schema.items import Item

SENTENCE_END = re.compile(r"[\n。！？]|(?<=[.!?])\s")
NOT_WORD = re.compile(r"[^\w+#]+")
MOST, NEARLY_ALL = 0.6, 0.9  # shares of a text's sentences
LITTLE_TEXT = 200  # letters
SHORT_POST = 20  # letters, as in "Thanks, that works"
LONG_TITLE = 12  # letters: longer than the name of a section
UNSURE = 0.8  # below this probability of its type, a page's place on the site may overrule the model
NAMESAKES = 20  # the latest items of one title that a page is compared with


@dataclass(slots=True, eq=False)
class Fingerprint:
    """What the crawl keeps of an item, to know it again."""

    url: str
    key: str
    page_type: str
    certainty: float  # of its type
    title: str
    canonical: str | None  # a key
    date: str | None
    size: int
    sentences: array[int]  # their hashes
    posts: array[int]
    post_texts: array[int]  # of those that are too long to be written twice
    price: Decimal | None
    currency: str | None
    code: str | None  # a product's or a paper's own number
    picture: int
    description: int
    taught: int = 0  # the hash of its values for a user's own fields

    @property
    def name(self) -> str:
        """For the state: the same on each night and at each address, and seldom the same for two items."""
        mark = self.code or (self.posts[0] if self.posts else self.date)
        return f"{site_name(self.url)} {self.page_type} {_hash(self.title)} {mark}"

    @property
    def is_canonical(self) -> bool:
        return self.canonical == self.key


@dataclass(frozen=True)
class Ties:
    """The keys of the pages that a page names."""

    owners: frozenset[str] = frozenset()  # where its headline leads, and its pager's first page
    neighbours: frozenset[str] = frozenset()  # the page that led to it, its other pages, and links with its title
    is_entry: bool = False  # a headline led to it
    source: str = ""  # the page that led to it


def describe(url: str, analysis: Analysis) -> Fingerprint:
    item = analysis.item
    canonical = item.canonical_url if item.canonical_url and not is_home(item.canonical_url) else None
    text = (item.abstract if isinstance(item, PaperItem) else None) or item.content or ""
    posts = item.posts if isinstance(item, ThreadItem) else []
    return Fingerprint(
        url=url,
        key=address_key(url),
        page_type=item.page_type,
        certainty=analysis.probabilities.get(item.page_type, 0),
        title=_words(title_of(item)),
        canonical=canonical and address_key(canonical),
        date=usual_value(item, "publication_date"),
        size=len(text),
        sentences=_hashes(filter(None, map(_words, SENTENCE_END.split(text)))),
        posts=_hashes(f"{post.author} {post.publication_date} {post.content}" for post in posts),
        post_texts=_hashes(post.content for post in posts if post.content and len(post.content) >= SHORT_POST),
        price=usual_value(item, "price"),
        currency=usual_value(item, "currency"),
        code=_code(item),
        picture=_hash(untracked(item.image or "").partition("?")[0].rpartition("/")[2]),
        description=_hash(item.description or ""),
        taught=_hash(repr([getattr(item, name) for name, one in fields_of(item).items() if one.taught])),
    )


class FingerprintIndex:
    """The items that a crawl has met."""

    def __init__(self) -> None:
        self._by_key: dict[str, Fingerprint] = {}  # under each address that showed it
        self._by_canonical: dict[str, Fingerprint] = {}
        self._by_post: dict[tuple[str, int], Fingerprint | None] = {}  # None for a text that several threads have
        self._by_code: dict[str, Fingerprint] = {}
        self._by_title: dict[str, deque[Fingerprint]] = {}
        self._withdrawn: set[Fingerprint] = set()

    def at(self, key: str) -> Fingerprint | None:
        return self._by_key.get(key)

    def add(self, fingerprint: Fingerprint, later_pages: Iterable[str] = ()) -> None:
        self._by_key |= dict.fromkeys((fingerprint.key, *map(address_key, later_pages)), fingerprint)
        if fingerprint.canonical:
            self._by_canonical.setdefault(fingerprint.canonical, fingerprint)
        self._by_post |= {post: None if post in self._by_post else fingerprint for post in _post_keys(fingerprint)}
        if fingerprint.code:
            self._by_code.setdefault(_code_key(fingerprint), fingerprint)
        if fingerprint.title:
            self._by_title.setdefault(_title_key(fingerprint), deque(maxlen=NAMESAKES)).append(fingerprint)

    def add_copy(self, page: Fingerprint, original: Fingerprint) -> None:
        self._by_key[page.key] = original

    def withdraw(self, key: str) -> None:
        """The page has turned out to be something else."""
        if (fingerprint := self._by_key.pop(key, None)) and fingerprint.key == key:
            self._withdrawn.add(fingerprint)

    def original_of(self, page: Fingerprint, ties: Ties) -> Fingerprint | None:
        return next((one for one in self._originals(page, ties) if one and one not in self._withdrawn), None)

    def _originals(self, page: Fingerprint, ties: Ties) -> Iterator[Fingerprint | None]:
        owners, neighbours = ({self._by_key.get(key) for key in keys} for keys in (ties.owners, ties.neighbours))
        for other in dict.fromkeys((*self._related(page), *owners, *neighbours)):
            if other and other.page_type == page.page_type and _is_copy(page, other, owners, neighbours, ties):
                yield other
        if ties.is_entry and page.certainty >= UNSURE:
            return
        source = self._by_key.get(ties.source)
        yield source if source and not ties.is_entry and _is_tool_of(page, source) else self._quoted_by(page)

    def _quoted_by(self, page: Fingerprint) -> Fingerprint | None:
        """The thread of which a page is a plain view, or one of those whose posts it gathers.

        A search, a list of recent posts and a member's page gather posts, perhaps without the writers' names.
        """
        threads = list(filter(None, map(self._by_post.get, _post_keys(page))))
        if len(set(threads)) == 1:
            return (
                threads[0]
                if len(threads) == len(page.post_texts) > 1 and not _both_canonical(page, threads[0])
                else None
            )
        gathers = threads and len(threads) >= len(page.post_texts) * (0.5 if page.certainty < UNSURE else 1)
        return threads[0] if gathers else None

    def _related(self, page: Fingerprint) -> Iterator[Fingerprint | None]:
        for key in filter(None, (page.canonical, page.key)):
            yield self._by_key.get(key)
            yield self._by_canonical.get(key)
        yield from (self._by_key.get(address_key(url)) for url in shorter_addresses(page.url))
        yield self._by_code.get(_code_key(page))
        yield from self._by_title.get(_title_key(page), ())


def titles_agree(title: str, other: str) -> bool:
    """Whether one holds the other, as "Re: Title" and "Mug, red" do."""
    shorter, longer = sorted((_words(title), _words(other)), key=len)
    return bool(shorter) and (f" {shorter} " in f" {longer} " or (not shorter.isascii() and shorter in longer))


def is_variant(page: Fingerprint, original: Fingerprint) -> bool:
    """Whether a copy may be another colour or size of a product, whose price can part from the original's."""
    same_offer = page.price == original.price and page.currency == original.currency
    is_choice = "?" in page.key or (page.canonical is not None and slug_of(page.key) != slug_of(original.key))
    return page.page_type == "product" and same_offer and is_choice and _titles_agree(page, original)


def shares_text(page: Fingerprint, original: Fingerprint) -> bool:
    """False for another page of the same article or thread."""
    return page.page_type == "product" or page.size < LITTLE_TEXT or _share(page, original) >= MOST


def _is_copy(
    page: Fingerprint,
    other: Fingerprint,
    owners: set[Fingerprint | None],
    neighbours: set[Fingerprint | None],
    ties: Ties,
) -> bool:
    if page.key == other.key:
        return True
    if page.page_type == "product":
        return _is_same_product(page, other, other in owners)
    if page.taught != other.taught and page.size < LITTLE_TEXT:
        return False
    if other in owners and (_same_title(page, other) or _share(page, other) >= NEARLY_ALL):
        return True
    if page.code and other.code and page.code != other.code:
        return False
    return _is_same_text(page, other, is_linked=other in neighbours or other in owners, is_entry=ties.is_entry)


def _is_same_product(page: Fingerprint, other: Fingerprint, is_owner: bool) -> bool:
    named, agree = _same_title(page, other), _titles_agree(page, other)
    is_below = bool(added_path(page.key, other.key))
    codes_differ = bool(page.code and other.code and page.code != other.code)
    converted = bool(page.currency and other.currency and page.currency != other.currency)
    prices_differ = not (page.price is None or page.price == other.price or converted)
    is_part = named and "?" not in page.key and not codes_differ and (is_owner or (is_below and not page.canonical))
    # A page of reviews, or a category of one, may give a wrong price. A pack size below its product is an offer.
    is_offer = is_below and (page.certainty >= UNSURE or _share(page, other) >= MOST)
    if is_part or prices_differ:
        return is_part and not (prices_differ and is_offer)
    same_code = bool(page.code) and page.code == other.code
    if _names_as_canonical(page, other) or added_parameters(page.key, other.key):
        return agree or same_code
    if named and (is_owner or (page.canonical and page.canonical == other.canonical)):
        return True
    if is_below:
        return not codes_differ and (agree or same_code or page.certainty < other.certainty)
    if same_code and _same_slug(page, other) and page.picture == other.picture:
        return True  # perhaps in another language
    if not named or codes_differ or page.picture != other.picture:
        return False
    if same_code:
        return True
    if page.price != other.price or page.description != other.description:
        return False
    if _same_slug(page, other):
        return min(_share(page, other), _share(other, page)) >= MOST
    return bool(page.sentences) and page.sentences == other.sentences and not _both_canonical(page, other)


def _is_same_text(page: Fingerprint, other: Fingerprint, *, is_linked: bool, is_entry: bool) -> bool:
    named, agree = _same_title(page, other), _titles_agree(page, other)
    within, around = _share(page, other), _share(other, page)
    if _names_as_canonical(page, other) and (within >= MOST or (named and not _dates_differ(page, other))):
        return True
    extended = bool(added_path(page.key, other.key) or added_parameters(page.key, other.key))
    is_slight = page.size < LITTLE_TEXT and page.certainty < other.certainty and page.page_type != "other"
    if extended and is_slight and not (is_entry or page.posts) and len(other.title) >= LONG_TITLE:
        return True  # a picture's own page, or a form
    if page.code and page.code == other.code and agree:
        return True
    if _dates_differ(page, other):
        return False
    if extended or (page.canonical and page.canonical == other.canonical):
        # An archive may hold the whole text of the posts below it, so a text that is only a part needs the title too.
        if extended and within >= MOST and (around >= MOST or other.page_type == "thread"):
            return True
        return agree and max(within, around) >= MOST
    if not (named or (agree and is_linked)) or (_both_canonical(page, other) and not _same_slug(page, other)):
        return False
    if page.posts and set(page.posts) <= set(other.posts):
        # Someone may have posted one question twice, and had answers to only one.
        return is_linked or page.posts[0] != other.posts[0] or len(page.posts) > 1 or len(other.posts) == 1
    if is_linked:  # such as a print view, with a line or two of its own
        return within == 1 or around == 1 or min(within, around) >= NEARLY_ALL or (bool(other.posts) and within >= MOST)
    return not page.posts and within == 1 and around >= MOST


def _is_tool_of(page: Fingerprint, item: Fingerprint) -> bool:
    """Whether it is a form or a history of the item: a script gets the item's name, and adds words to its title."""
    values, own = ({pair.partition("=")[2] for pair in split_key(one.key)[1]} for one in (page, item))
    names_it = slug_of(item.key) in values - {""} or (bool(own) and own < values)
    is_about_it = len(page.title) > len(item.title) and _titles_agree(page, item)
    return names_it and is_about_it and not (page.price or page.code or page.is_canonical or page.posts)


def _same_title(page: Fingerprint, other: Fingerprint) -> bool:
    return bool(page.title) and page.title == other.title


def _titles_agree(page: Fingerprint, other: Fingerprint) -> bool:
    return titles_agree(page.title, other.title)


def _names_as_canonical(page: Fingerprint, other: Fingerprint) -> bool:
    return page.canonical == other.key or other.canonical == page.key


def _both_canonical(page: Fingerprint, other: Fingerprint) -> bool:
    return page.is_canonical and other.is_canonical


def _same_slug(page: Fingerprint, other: Fingerprint) -> bool:
    return bool(slug := slug_of(page.key)) and slug == slug_of(other.key)


def _dates_differ(page: Fingerprint, other: Fingerprint) -> bool:
    return bool(page.date and other.date and page.date != other.date)


def _share(page: Fingerprint, other: Fingerprint) -> float:
    """Of the page's sentences, those that the other has."""
    ours = set(page.sentences)
    return len(ours.intersection(other.sentences)) / len(ours) if ours else 0


def _title_key(fingerprint: Fingerprint) -> str:
    return f"{site_name(fingerprint.url)} {fingerprint.title}"


def _post_keys(fingerprint: Fingerprint) -> list[tuple[str, int]]:
    return [(site_name(fingerprint.url), post) for post in fingerprint.post_texts]


def _code_key(fingerprint: Fingerprint) -> str:
    return f"{site_name(fingerprint.url)} {fingerprint.code} {slug_of(fingerprint.key)}"


def _code(item: Item) -> str | None:
    if isinstance(item, ProductItem):
        return item.sku or item.gtin
    return item.doi if isinstance(item, PaperItem) else None


def _words(text: str) -> str:
    return NOT_WORD.sub(" ", text.casefold()).strip()


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _hashes(texts: Iterable[str]) -> array[int]:
    return array("I", map(_hash, texts))
