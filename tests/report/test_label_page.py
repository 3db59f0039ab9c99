"""`vbspider label`, driven in a real browser."""

import shutil

import pytest
from conftest import CHECKOUT
from label_page import user_at
from stories import CSS, SENTENCES, headline, story

TEXTS = [sentence.format("Ash") for sentence in SENTENCES]


@pytest.fixture
def stories(tmp_path):
    """Two copies of one story, saved by a browser that notes the address."""
    for name in "ab":
        note = f"<!-- saved from url=(0022)https://news.example/{name} -->"
        (tmp_path / f"{name}.html").write_text(note + story("Ash", head=f"<style>{CSS} h1 {{ margin-top: 0 }}</style>"))
    return tmp_path


def copy_samples(folder, site, *names):
    def others(_, found):
        return [name for name in found if name.endswith(".html") and name not in names]

    shutil.copytree(CHECKOUT / "sample_sites" / site, folder / site, ignore=others)


def test_what_the_user_says_is_saved_and_a_guess_only_when_confirmed(stories):
    with user_at(stories) as user:

        def labels():
            return user.lines["a.html"]["labels"]

        assert user.value("title") == headline("Ash") and not user.lines
        user.click("Edith Marsh")
        user.press("d")
        assert labels() == {"publication_date": ["2025-03-12"]}

        user.click("Fishing crews")
        user.click("Engineers expect", holding="Shift")
        user.press("b")
        assert labels()["content"] == "\n".join(TEXTS[1:4])
        user.click("waited long enough")
        user.press("Shift+B")
        assert labels()["content"] == "\n".join([TEXTS[1], TEXTS[3]])
        user.click("Fishing crews")
        user.press("w", "b")
        assert labels()["content"] == "\n".join(TEXTS)

        user.type("authors", "Martin Luther King, Jr.")
        user.drag("Edith Marsh", "Edith Marsh")
        user.press("Shift+A")
        assert labels()["authors"] == ["Martin Luther King, Jr.", "Edith Marsh"]

        # A slow click on a button, straight from a box with unsaved text.
        user.tab.get_by_label("title", exact=True).fill("Typed")
        user.tab.locator("[data-field=source]").get_by_title("The page has none").hover()
        with user.tab.expect_response(lambda response: response.request.method == "POST"):
            user.tab.mouse.down()
        user.tab.wait_for_timeout(100)
        user.tab.mouse.up()
        user.wait()
        assert (labels()["title"], labels()["source"]) == ("Typed", "")

        user.press("Control+z", "Control+z")
        assert not {"title", "source"} & labels().keys()
        user.press("Control+Shift+Z")
        assert labels()["title"] == "Typed"

        before = labels()
        user.press("2")
        assert (user.lines["a.html"]["page_type"], labels()) == ("product", {"title": "Typed"})
        user.press("1")
        assert labels() == before


def test_nothing_is_confirmed_unseen(stories):
    with user_at(stories) as user:
        user.type("publication_date", "soon")
        user.press("Enter")
        assert "does not hold a date" in user.message and user.value("publication_date") == "soon" and not user.lines
        user.push("Dismiss")
        user.click("Fishing crews")
        user.press("d", "Enter")
        assert "does not hold a date" in user.message and not user.lines
        user.push("Dismiss")

        user.tab.clock.set_fixed_time(0)  # however slow the machine, the keys come at once
        user.press("Enter", "Enter")
        user.tab.keyboard.press("Enter")
        assert "next page" in user.message and "/b" in user.tab.inner_text("#url")
        (line,) = user.lines.values()
        assert (line["page"], line["page_type"], line["format"], line["confirmed"]) == ("a.html", "news", 1, True)
        assert line["labels"]["title"] == headline("Ash") and "source" not in line["labels"] and line["fetched_at"]

        user.tab.set_viewport_size({"width": 1400, "height": 300})
        user.tab.evaluate("document.getElementById('scroller').scrollTop = 120")
        user.tab.reload()
        user.wait()
        assert "/b" in user.tab.inner_text("#url")
        assert user.tab.evaluate("document.getElementById('scroller').scrollTop") == 120


def test_sample_pages_are_asked_for_their_address_and_read_within_a_line(tmp_path):
    copy_samples(tmp_path, "forum_en", "1530-winter-commute.html")
    copy_samples(tmp_path, "shop_zh", "100231.html", "100487.html")
    thread, product = "forum_en/topic/1530-winter-commute.html", "shop_zh/item/100231.html"
    with user_at(tmp_path) as user:
        user.open(product)
        user.click("分享", "分享")
        user.press("k")
        user.drag("屏幕尺寸", "尺寸：6.7")
        user.press("m", "Enter")
        assert "address" in user.message and not user.lines[product]["confirmed"]
        user.type("address", "https://shop.example/item/100231.html")
        assert user.lines[product]["url"] == "https://shop.example/item/100231.html"
        assert user.lines[product]["labels"] == {"sku": ["100231"], "brand": ["尺寸：6.7"]}
        user.open("shop_zh/item/100487.html")
        assert user.value("address") == "https://shop.example/item/100487.html"
        user.type("address", "https://shop.example/item/100231.html")
        assert "has this address already" in user.message

        user.open(thread)
        assert user.value("address") == ""
        user.press("4")
        user.tab.locator("[data-field=posts]").get_by_title("The page has none").click()
        for line, key in [("Never regretted", "p"), ("13 points", "a"), ("13 points", "d"), ("5 points", "a")]:
            user.click(line)
            user.press(key)
        first = {"author": "FenRider", "publication_date": ["2025-11-02"]}
        assert [post.items() >= first.items() for post in user.lines[thread]["labels"]["posts"]] == [True]
        user.click("Do you notice")
        user.press("p")
        user.type("date of post 1", "")
        assert [(post["author"], len(post)) for post in user.lines[thread]["labels"]["posts"]] == [
            ("FenRider", 2),
            ("marta_k", 2),
        ]
        assert user.tab.locator("#fields .post").count() == 2
        assert "2 · marta_k" in user.tab.locator("#page .flag").all_inner_texts()

        user.press("Control+z", "Control+z", "Control+z", *["Control+z"] * 6)
        assert thread not in user.lines
        user.press("Control+z")
        assert user.lines[product]["url"].startswith("file:") and user.tab.url.endswith("100231.html")
