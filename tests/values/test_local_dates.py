from datetime import UTC, datetime

import jdatetime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vbspider.values.dates import find_dates

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)


def isos(text, locale):
    return [moment.iso for moment in find_dates(text, NOW, locale)]


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("تاریخ انتشار: ۱۵ اردیبهشت ۱۴۰۴ - ۰۹:۳۰", "2025-05-05T09:30"),
        ("دوشنبه ۱۵ ارديبهشت ماه ۱۴۰۴ ساعت ۰۹:۳۰", "2025-05-05T09:30"),
        ("۰۹:۳۰ - ۱۴۰۴/۰۲/۱۵", "2025-05-05T09:30"),
        ("15/02/1404", "2025-05-05"),
        ("1404-02-15T09:30:00+03:30", "2025-05-05T09:30:00+03:30"),
        ("اردیبهشت ۱۵, ۱۴۰۴", "2025-05-05"),
        ("۱۵ ثور ۱۴۰۴", "2025-05-05"),
        ("۳۰ اسفند ۱۴۰۳", "2025-03-20"),
        ("۱۰ آبان", "2025-11-01"),
        ("2025-05-05", "2025-05-05"),
        ("۳۰ اسفند ۱۴۰۲", None),
        ("۱۵ اردیبهشت ۱۴۰۹", None),
        ("۲ دیدگاه", None),
    ],
)
def test_solar_hijri(text, iso):
    assert isos(text, "fa") == [iso] * bool(iso)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.dates(datetime(1990, 1, 1).date(), NOW.date()))
def test_every_solar_hijri_day_is_read(day):
    solar = jdatetime.date.fromgregorian(date=day)
    assert isos(f"{solar.day} {jdatetime.date.j_months_fa[solar.month - 1]} {solar.year}", "fa-IR") == [day.isoformat()]


@pytest.mark.parametrize(
    ("text", "locale", "offset"),
    [
        ("March 18, 2025 07:42 IST", "en-IN", "+05:30"),
        ("07:42 IST, 18 March 2025", "hi", "+05:30"),
        ("18 June 2025, 07:42 (IST)", "en-IE", "+01:00"),
        ("18 March 2025 07:42 IST", "en-IL", "+02:00"),
        ("Am 18. März 2025, 07:42 ist", "de", ""),
        ("Tue Mar 18 07:42:00 CST 2025", "zh", "+08:00"),
        ("2025年3月18日 07:42（北京时间）", "zh", "+08:00"),
        ("January 18, 2025 7:42 AM CST", "en-US", "-06:00"),
        ("January 18, 2025 7:42 a.m. ET", "en", "-05:00"),
        ("July 18, 2025 7:42 a.m. ET", "en", "-04:00"),
        ("18 mars 2025 à 07:42 et", "fr-CA", ""),
        ("18 March 2025 07:42 BST", "en-BD", "+06:00"),
        ("18 June 2025 07:42 BST", "en-GB", "+01:00"),
        ("18 March 2025 07:42 PST", "en-PH", "+08:00"),
    ],
)
def test_a_zones_name_is_read_by_the_pages_country(text, locale, offset):
    (iso,) = isos(text, locale)
    assert iso.partition("T07:42")[2].removeprefix(":00") == offset
