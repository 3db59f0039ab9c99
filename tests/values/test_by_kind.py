"""Values of fields of which only the kind is known, as pages and label files write them."""

import json
from decimal import Decimal

import pytest
from conftest import FETCHED_AT
from hypothesis import given
from hypothesis import strategies as st

from vbspider.datasets.label_values import UnreadableLabelError, read_label
from vbspider.schema.fields import Field, Kind
from vbspider.values.by_kind import FINDERS, find_values, read_value
from vbspider.values.main_entity import main_entity


@pytest.mark.parametrize(
    ("kind", "text", "locale", "value"),
    [
        ("duration", "1 hr 20 mins", None, 80),
        ("duration", "1h30", "fr", 90),
        ("duration", "1 1/2 hours", None, 90),
        ("duration", "一共2个半小时", "zh", 150),
        ("duration", "P1DT2H", None, 1560),
        ("duration", "10 to 15 minutes", None, 15),
        ("duration", "3 horses", None, None),
        ("integer", "1,024 pages", "en", 1024),
        ("integer", "1.2万人", "zh", 12000),
        ("integer", "floor -2", None, -2),
        ("number", "1.250 m²", "de", 1250),
        ("number", "1.250 kg", "en", 1.25),
        ("money", "from $85k a year", "en", Decimal(85000)),
        ("money", "2 rooms, 1.299,50 €", "de", Decimal("1299.50")),
        ("date", "Closes 3 March 2031", "en", "2031-03-03"),
        ("date", "2 days ago", "en", "2026-05-30"),
    ],
)
def test_a_value_is_read_by_its_kind(kind, text, locale, value):
    assert read_value(Kind(kind), text, FETCHED_AT, locale) == value


@given(st.text("0123456789 .,:/-hmkPT年月日分½$€", max_size=40), st.sampled_from(list(FINDERS)))
def test_any_text_gives_values_that_stand_within_it(text, kind):
    assert all(0 <= one.start < one.end <= len(text) for one in find_values(kind, text, FETCHED_AT, None))


@pytest.mark.parametrize("text", ["3 Jan 2027", "January 3rd, 2027", "2027年1月3日", "2027-01-03T10:00"])
def test_a_labelled_date_is_read_as_people_write_it(text):
    assert read_label(Field(Kind.DATE), text) == ["2027-01-03"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("03/04/2027", "may be 2027-03-04 or 2027-04-03"), ("yesterday", "cannot be read"), ("2027-29-11", "cannot be")],
)
def test_a_labelled_date_that_is_not_one_day_is_refused(text, cause):
    with pytest.raises(UnreadableLabelError, match=cause):
        read_label(Field(Kind.DATE), text)


def test_the_main_entity_is_the_pages_subject_as_it_is_declared():
    graph = """{"@graph": [{"@type": "Organization", "name": "Hall"}, {"@type": "WebPage", "name": "Gala"},
    {"@type": "Article", "headline": "Gala"},
    {"@type": "Event", "name": "Gala", "offers": [{"priceCurrency": "EUR"}]}]}"""
    entity = main_entity({"title": "Gala at the Hall", "jsonld": [graph]}, "https://a.example/gala")
    assert entity == {"@type": "Event", "name": "Gala", "offers": [{"priceCurrency": "EUR"}]}
    assert main_entity({"title": "Gala", "jsonld": ['{"@type": "WebSite", "name": "Hall"}']}, "") is None
    item = {"@type": ["https://schema.org/Book"], "name": ["Tides"], "@link": "/x", "author": ["A", "B"]}
    assert main_entity({"microdata_items": [item]}, "") == {
        "@type": "https://schema.org/Book",
        "name": "Tides",
        "author": ["A", "B"],
    }


@pytest.mark.parametrize(
    ("title", "firm", "subject"),
    [
        ("How to floss | Quay Dental", {"@type": "LocalBusiness"}, "Article"),
        ("How to floss | Quay Dental", {"@type": "Dentist", "telephone": "1", "url": "/page"}, "Article"),
        ("Quay Dental | Town guide", {"@type": "Dentist", "telephone": "1", "url": "/page"}, "Dentist"),
    ],
)
def test_an_article_goes_before_the_firm_that_publishes_it(title, firm, subject):
    graph = json.dumps([firm | {"name": "Quay Dental"}, {"@type": "Article", "headline": "How to floss"}])
    assert main_entity({"title": title, "jsonld": [graph]}, "https://a.example/page")["@type"] == subject
