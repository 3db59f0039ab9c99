"""A user's browser, for the pages that vbspider writes and serves."""

from contextlib import contextmanager

from conftest import PATIENCE
from playwright.sync_api import sync_playwright

from vbspider.render.chromium.programs import candidates

# Scrolls to the first passage that holds `line`, and gives where `part` of it is drawn, or else the whole passage.
WHERE = """([line, part]) => {
    const at = view.passages.findIndex((one) => one.seen && one.text.includes(line)), { text, box } = view.passages[at];
    const start = part && text.indexOf(part, text.indexOf(line));
    const boxes = part ? boxesOfMark([at, start, start + part.length]) : [box];
    scrollToBox(boxes[0]);
    const page = document.getElementById("page").getBoundingClientRect(), scale = page.width / view.width;
    return boxes.map((one) => one.map((edge, side) => (side % 2 ? page.top : page.left) + scale * edge));
}"""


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


def at_passage(tab, text, part=None):
    """Where the passage with this text is drawn; on the label page, also a part of it."""
    left, top, right, bottom = tab.evaluate(WHERE, [text, part])[0]
    return (left + right) / 2, (top + bottom) / 2


def drag_over(tab, text, part):
    boxes = tab.evaluate(WHERE, [text, part])
    tab.mouse.move(boxes[0][0] + 1, (boxes[0][1] + boxes[0][3]) / 2)
    tab.mouse.down()
    tab.mouse.move(boxes[-1][2] - 1, (boxes[-1][1] + boxes[-1][3]) / 2, steps=2)
    tab.mouse.up()
