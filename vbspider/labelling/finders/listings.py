"""A listing's entries."""

from __future__ import annotations

from urllib.parse import urlsplit

from vbspider.labelling.candidate import Candidate, Ranked
from vbspider.labelling.choice import Answers, ranked_by_record
from vbspider.labelling.cues import named, pattern
from vbspider.labelling.fields.amounts import currency_on_page
from vbspider.labelling.fields.candidates import names_around
from vbspider.labelling.fields.dates import dates_in, is_update
from vbspider.labelling.fields.entries import ENTRIES, ENTRY_LINES
from vbspider.labelling.fields.entry_names import ENTRY_NAME, find_address, full_name, pictures_of
from vbspider.labelling.fields.entry_paging import find_next_listing_page, has_more_button
from vbspider.labelling.fields.entry_prices import ENTRY_PRICE, find_regular_price
from vbspider.labelling.fields.entry_records import EntryAnchor
from vbspider.labelling.finders.finder import Finder, Values
from vbspider.labelling.reading import Reading
from vbspider.schema.types.listing import Entry
from vbspider.values.prices import in_cents

SMALLEST_PICTURE = 50  # pixels; a smaller one is an icon or an avatar
LONGEST_DATELINE = 120
LEAST_IF_USUAL = 0.05  # the score that a price needs if every record has one in its place


def _is_in_every_record(reading: Reading, price: Candidate, entry: Entry) -> bool:
    """Whether nearly every record has an amount in this place, with no words beside it but the name."""
    rest = reading.passages[price.at].text.replace(entry.name or "", "", 1)
    is_plain = price.value.mark and price.value.cue in (None, "now") and 2 * len(price.value.raw) > len(rest) > 0
    return bool(is_plain) and price.features["entries"] > 2 and price.features["slot_coverage"] > 0.8


def _set_price(reading: Reading, entry: Entry, ranked: Ranked) -> None:
    """A struck price is never the one to pay, and neither is one before tax that follows the price with tax."""
    price, score = next((pair for pair in ranked if not pair[0].features["struck"]), (None, 0))
    if price and price.features["net"]:
        earlier = (one for one, _ in ranked if one.features["turn"] < price.features["turn"] and one.key > price.key)
        price = next((one for one in earlier if not (one.features["struck"] or one.features["net"])), price)
    if price is None or score < (LEAST_IF_USUAL if _is_in_every_record(reading, price, entry) else ENTRY_PRICE.least):
        return
    entry.price, entry.currency = in_cents(price.key), currency_on_page(reading, price.value)
    if regular := find_regular_price([one for one, _ in ranked], price):
        entry.regular_price = in_cents(regular.key)


def _image(reading: Reading, record: EntryAnchor) -> str | None:
    """The first of the largest pictures. One that is not loaded yet may have no size."""
    widths = {one: one.box[2] - one.box[0] or one.width or SMALLEST_PICTURE for one in pictures_of(reading, record)}
    least = max(SMALLEST_PICTURE, 0.8 * max(widths.values(), default=0))
    large = (one for one, width in widths.items() if width >= least)
    return next((url for one in large if (url := reading.address(one.source))), None)


def _day(reading: Reading, record: EntryAnchor, entry: Entry) -> str | None:
    """The earliest day of the record's short lines, since a later one is an edit's or a reply's."""
    today = reading.now.date().isoformat()
    dates = [
        one
        for line in reading.passages[record.first : record.last]
        if len(line.text) < LONGEST_DATELINE or line.index == record.at
        for one in dates_in(reading, line)
        if not (is_update(one) or (one.raw or "") in (entry.name or "") or one.value.day > today)
    ]
    full = [one for one in dates if not one.value.yearless]
    if named("thread", urlsplit(entry.url or "")._replace(scheme="", netloc="").geturl()):
        # A forum always shows when a thread was last written in, and only sometimes when it began.
        has_both = len(full) == len(dates) > 1
        full = [one for one in full if has_both or _says_start(reading, one)]
    return min((one.value.day for one in full), default=None)


def _says_start(reading: Reading, date: Candidate) -> bool:
    line = reading.passages[date.at]
    names = names_around(line, line.spans)
    is_said = pattern("text", "started").search(line.text) or named("started", names)
    return bool(is_said) and not named("latest", names)


def _entries(answers: Answers) -> Values:
    reading, entries = answers.reading, []
    names, prices = ranked_by_record(reading, ENTRY_NAME), ranked_by_record(reading, ENTRY_PRICE)
    for number, record in enumerate(records := answers.rows(ENTRIES)):
        if number not in names:
            continue
        name = names[number][0][0]
        entry = Entry(url=find_address(reading, record, name.at), image=_image(reading, record))
        entry.name = full_name(reading, record, name)
        _set_price(reading, entry, prices.get(number, []))
        if entry.price is None:  # the day on an offer is that of its delivery or its end
            entry.publication_date = _day(reading, record, entry)
        entries.append(entry)
    next_url = find_next_listing_page(reading, records)
    incomplete = "load_more" if not next_url and has_more_button(reading, records) else None
    return {"entries": entries, "next_url": next_url, "incomplete": incomplete}


FINDERS = {"entries": Finder(_entries, (ENTRY_LINES, ENTRIES, ENTRY_NAME, ENTRY_PRICE))}
