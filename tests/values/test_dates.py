from datetime import UTC, datetime

import pytest

from vbspider.values.dates import find_dates, read_date, url_date

NOW = datetime(2024, 10, 20, 12, 0, tzinfo=UTC)


def isos(text, locale=None, now=NOW):
    return [moment.iso for moment in find_dates(text, now, locale)]


@pytest.mark.parametrize(
    ("text", "locale", "iso"),
    [
        ("发布时间：2024年10月15日", "zh", "2024-10-15"),
        ("2024年10月15日 星期二 下午3:05", "zh", "2024-10-15T15:05"),
        ("2024年10月15日09时30分", "zh", "2024-10-15T09:30"),
        ("２０２４／１０／１５ ０９：３０", "ja", "2024-10-15T09:30"),
        ("2024-10-1509:30:07", "zh", "2024-10-15T09:30:07"),
        ("2024 10/15 09:30", "zh", "2024-10-15T09:30"),
        ("24-10-15 09:30", "zh", "2024-10-15T09:30"),
        ("二〇二四年十月十五日", "zh", "2024-10-15"),
        ("民國113年10月15日", "zh-TW", "2024-10-15"),
        ("令和6年10月15日（火） 9:30", "ja", "2024-10-15T09:30"),
        ("입력 2024. 10. 15. 오후 3:05", "ko", "2024-10-15T15:05"),
        ("2024년 10월 15일", "ko", "2024-10-15"),
        ("October 15th, 2024 at 9:30 p.m. EDT", "en", "2024-10-15T21:30-04:00"),
        ("9:30 AM GMT+2, Tue October 15, 2024", "en", "2024-10-15T09:30+02:00"),
        ("Oct. 15, 2024 12:05am", "en", "2024-10-15T00:05"),
        ("the 15th of October 2024, 9am", "en-GB", "2024-10-15T09:00"),
        ("15-Oct-24", "en", "2024-10-15"),
        ("2024 Oct 15;12(3):45", "en", "2024-10-15"),
        ("Issue 3 May 15, 2024", "en", "2024-05-15"),
        ("October 14-15, 2023", "en", "2023-10-14"),
        ("October 2024", "en", "2024-10"),
        ("15. Oktober 2024 um 09:30 Uhr", "de", "2024-10-15T09:30"),
        ("15.10.2024, 9.30 Uhr", "de", "2024-10-15T09:30"),
        ("15.10.2024 09:30-11:00", "de", "2024-10-15T09:30"),
        ("15. Oktober 2024", "en-US", "2024-10-15"),
        ("le 1er août 2024 à 09h30", "fr", "2024-08-01T09:30"),
        ("15 de octubre de 2024", "es", "2024-10-15"),
        ("15 de out. de 2024 às 09h30", "pt", "2024-10-15T09:30"),
        ("15 października 2024 r.", "pl", "2024-10-15"),
        ("15. oktobra 2024", "sl", "2024-10-15"),
        ("2024. október 15.", "hu", "2024-10-15"),
        ("15 октября 2024, 09:30", "ru", "2024-10-15T09:30"),
        ("15 EKİM 2024", "tr", "2024-10-15"),
        ("15 Okt 2024 09:30 WIB", "id", "2024-10-15T09:30+07:00"),
        ("15 tháng 10, 2024", "vi", "2024-10-15"),
        ("١٥ أكتوبر ٢٠٢٤", "ar", "2024-10-15"),
        ("15 ตุลาคม 2567", "th", "2024-10-15"),
        ("15 अक्टूबर 2024", "hi", "2024-10-15"),
    ],
)
def test_written_dates(text, locale, iso):
    assert isos(text, locale) == [iso]


@pytest.mark.parametrize(
    ("text", "locale", "iso"),
    [
        ("3 hours ago", "en", "2024-10-20T09:00+00:00"),
        ("an hour ago", None, "2024-10-20T11:00+00:00"),
        ("Yesterday at 9:30 PM", "en", "2024-10-19T21:30"),
        ("ann · 2d", "en", "2024-10-18"),
        ("3 weeks ago", "en", "2024-09"),
        ("11 months ago", "en", "2023-11"),
        ("2 years ago", "en", "2022"),
        ("vor 2 Tagen", "de", "2024-10-18"),
        ("vor einem Tag", "de", "2024-10-19"),
        ("il y a 2 jours", "fr", "2024-10-18"),
        ("hace 2 días", "es", "2024-10-18"),
        ("2 dni temu", "pl", "2024-10-18"),
        ("5 дней назад", "ru", "2024-10-15"),
        ("昨天 12:30", "zh", "2024-10-19T12:30"),
        ("3 小時前", "zh-TW", "2024-10-20T17:00+08:00"),
        ("2일 전", "ko", "2024-10-18"),
    ],
)
def test_relative_dates_count_from_now(text, locale, iso):
    (moment,) = find_dates(text, NOW, locale)
    assert (moment.iso, moment.relative, moment.day) == (iso, True, iso[:10] if len(iso) >= 10 else None)


def test_yesterday_is_counted_on_the_readers_clock():
    assert isos("昨天 12:30", "zh", NOW.replace(hour=18)) == ["2024-10-20T12:30"]


@pytest.mark.parametrize(
    ("text", "locale", "day"),
    [
        ("Oct 15", "en", "2024-10-15"),
        ("Dec 24", "en", "2023-12-24"),
        ("10-15 09:30", "zh", "2024-10-15"),
        ("新华社北京10月15日电", "zh", "2024-10-15"),
        ("29. Februar", "de", "2024-02-29"),
    ],
)
def test_a_date_without_a_year_is_the_latest_such_day(text, locale, day):
    (moment,) = find_dates(text, NOW, locale)
    assert (moment.day, moment.yearless) == (day, True)


@pytest.mark.parametrize(
    ("text", "locale", "day", "ambiguous"),
    [
        ("01/02/2024", "en-US", "2024-01-02", False),
        ("01/02/2024", "en-GB", "2024-02-01", False),
        ("01/02/2024", "en-FR", "2024-02-01", False),
        ("01/02/2024", "en", "2024-01-02", True),
        ("13/02/2024", "en-US", "2024-02-13", False),
        ("12/02/2024", None, "2024-02-12", False),  # 2 December is yet to come
    ],
)
def test_order_of_day_and_month(text, locale, day, ambiguous):
    (moment,) = find_dates(text, NOW, locale)
    assert (moment.day, moment.ambiguous) == (day, ambiguous)


@pytest.mark.parametrize(
    "text",
    [
        "December 24, 2024",
        "2025年3月5日",
        "31 February 2024",
        "5 min read",
        "3D",
        "Version 1.2.10",
        "192.168.10.12",
        "They won 3-1",
        "Section 5 may apply",
        "3 days before the vote",
        "Subscribe today",
        "Call 0800-10-15",
        "$10.15",
    ],
)
def test_what_is_no_past_date(text):
    assert isos(text, "en") == []


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("Posted Oct 1, 2024 Updated Oct 2, 2024", ["published", "updated"]),
        ("Oct 1, 2024 Last modified: Oct 2, 2024", [None, "updated"]),
        ("更新时间：2024-10-02 发布时间：2024-10-01", ["updated", "published"]),
        ("2024/10/02 更新", ["updated"]),
        ("Aktualisiert am 2.10.2024", ["updated"]),
    ],
)
def test_cues(text, cues):
    assert [moment.cue for moment in find_dates(text, NOW)] == cues


def test_a_span_of_days_has_no_year():
    assert isos("August 08 - August 14", "en") == ["2024-08-08", "2024-08-14"]


def test_dates_of_neighbouring_elements_run_together():
    assert isos("8th May 202126th April 2022", "en") == ["2021-05-08", "2022-04-26"]


@pytest.mark.parametrize(
    ("value", "iso"),
    [
        (" 2024-10-15T09:30:00+08:00 ", "2024-10-15T09:30:00+08:00"),
        ("2024-10-15T09:30:00.123Z", "2024-10-15T09:30:00+00:00"),
        ("2024-10-15T09:30-0500", "2024-10-15T09:30-05:00"),
        ("Tue, 15 Oct 2024 09:30:00 -0700", "2024-10-15T09:30:00-07:00"),
        ("Tue Oct 15 09:30:00 UTC 2024", "2024-10-15T09:30:00+00:00"),
        ("1728984600", "2024-10-15T09:30:00+00:00"),
        ("1728984600000", "2024-10-15T09:30:00+00:00"),
        ("20241015", "2024-10-15"),
        ("20241015093000", "2024-10-15T09:30:00"),
        ("2024/10/15", "2024-10-15"),
        ("2024-10", "2024-10"),
        ("2024", "2024"),
        ("0001-01-01T00:00:00Z", None),
        ("-0001-11-30T00:00:00+00:00", None),
        ("1970-01-01T08:00:00+08:00", None),
        ("0", None),
        ("2031-01-01", None),
    ],
)
def test_machine_values(value, iso):
    moment = read_date(value, NOW)
    assert (moment and moment.iso) == iso


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("/2024/10/15/bridge", "2024-10-15"),
        ("/2024/oct/15/bridge", "2024-10-15"),
        ("/n1/2024/1015/c1-2.html", "2024-10-15"),
        ("/202410/t20241015_77.html", "2024-10-15"),
        ("/2024/10/bridge", "2024-10"),
        ("/2024/10/7-bridges-to-see", "2024-10"),
        ("/story/920241015", None),
        ("/story?day=2024-10-15", None),
    ],
)
def test_url_date(path, found):
    assert url_date("https://example.org" + path) == found


@pytest.mark.parametrize("text", ["11 בדצמ, 2009", "11 בדצמ׳ 2009", "11 בדצמבר 2009"])
def test_a_hebrew_month_carries_its_preposition(text):
    assert [one.day for one in find_dates(text, NOW, "he")] == ["2009-12-11"]
