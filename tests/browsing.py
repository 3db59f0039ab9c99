"""A user's browser, for the pages that vbspider writes and serves."""

from contextlib import contextmanager

from conftest import PATIENCE
from playwright.sync_api import sync_playwright

from vbspider.render.chromium.browser import candidates


@contextmanager
def browser_tab():
    """A tab with scripts on, and the list of its script errors and policy violations."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=candidates()[0])
        tab, faults = browser.new_page(viewport={"width": 1400, "height": 900}), []
        tab.set_default_timeout(PATIENCE * 1000)
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda message: "Policy" in message.text and faults.append(message.text))
        yield tab, faults
        browser.close()


def at_passage(tab, text):
    """Where the passage with this text is drawn."""
    return tab.evaluate(
        """text => {
            const [left, top, right, bottom] = view.passages.find((one) => one.text.includes(text)).box;
            const page = document.getElementById("page").getBoundingClientRect(), scale = page.width / view.width;
            return [page.left + (scale * (left + right)) / 2, page.top + (scale * (top + bottom)) / 2];
        }""",
        text,
    )
