"""Which addresses name the same page."""

from hypothesis import given
from hypothesis import strategies as st

from vbspider.fetch.addresses import address_key, is_home, untracked

SITE = "https://site.example"
HEX = "cfcd208495d565ef66e7dff9f98764da"


@given(st.lists(st.sampled_from(["id=7", "q=%D0%C2", "page=2", "empty="]), unique=True), st.randoms())
def test_spellings_of_an_address_have_one_key(pairs, chance):
    noisy = [*pairs, "utm_source=a", "FBCLID=b"]
    chance.shuffle(noisy)
    url = "http://www.site.example/a/;jsessionid=1?" + "&".join(noisy) + "#top"
    assert address_key(url) == address_key(f"{SITE}/a?" + "&".join(pairs))
    assert address_key(url) != address_key(f"{SITE}/a?" + "&".join([*pairs, "q=%D0%C3"]))
    assert untracked(f"{SITE}/a?" + "&".join([*pairs, "gclid=1"])) == f"{SITE}/a?{'&'.join(pairs)}".rstrip("?")


def test_ids_have_keys_of_their_own():
    assert address_key(f"{SITE}/show?sid={HEX}") != address_key(f"{SITE}/show?sid={HEX[::-1]}")


def test_home_pages():
    homes = ["", "/index.php", "/?utm_source=a", "/en-gb/", "/en"]
    others = ["/?p=7", "/go/", "/english", "/#/story", "/en/story"]
    assert [path for path in homes + others if is_home(SITE + path, "en")] == homes
