import pytest

from vbspider.values.locales import page_locale

GERMAN = "Die Brücke ist für den Verkehr nicht frei, und das ist ein Problem für die Stadt. " * 3


@pytest.mark.parametrize(
    ("declared", "host", "text", "locale"),
    [
        ("en-US", "example.com", "大桥今日通车，两岸居民出行更便利。Read more", "zh"),
        ("zh-Hant-TW", "example.com", "大橋今日通車", "zh-TW"),
        ("zh", "example.jp", "橋は今日開通しました", "ja-JP"),
        ("es", "example.cl", "", "es-CL"),
        ("en_gb", "example.com", "", "en-GB"),
        ("en-US", "example.com.au", "", "en-AU"),
        ("en", "example.co.uk", "", "en-GB"),
        ("en", "example.io", "", "en"),
        ("es", "example.com.co", "", "es-CO"),
        (None, "example.org", GERMAN, "de"),
        ("en-US", "example.org", GERMAN, "de"),
        (None, "example.org", "Міст відкрили, і це добре, як кажуть від ранку", "uk"),
        ("kk", "example.org", "Көпір бүгін ашылды", "kk"),
        ("{{lang}}", "example.org", "12345", None),
    ],
)
def test_page_locale(declared, host, text, locale):
    assert page_locale(declared, f"https://{host}/a.de/b", text) == locale
