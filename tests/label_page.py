"""A user at `vbspider label`."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

from browsing import at_passage, browser_tab, drag_over
from conftest import PATIENCE

SETTLED = "async () => { for (let last; last !== queue; ) await (last = queue), await new Promise(setTimeout); }"


@contextmanager
def label_server(folder, *arguments):
    """Gives the address that the command prints."""
    line = [sys.executable, "-m", "vbspider", "label", folder, *arguments]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(PATIENCE)


class User:
    """Each action waits until the page has its answer."""

    def __init__(self, tab, folder):
        self.tab, self._file = tab, folder / "labels.jsonl"

    def wait(self):
        self.tab.evaluate(SETTLED)

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)
        self.wait()

    def click(self, line, part=None, *, holding=None):
        spot = at_passage(self.tab, line, part)
        if holding:
            self.tab.keyboard.down(holding)
        self.tab.mouse.click(*spot)
        if holding:
            self.tab.keyboard.up(holding)

    def drag(self, line, part):
        drag_over(self.tab, line, part)

    def push(self, name, within="body"):
        self.tab.locator(within).get_by_role("button", name=name).first.click()
        self.wait()

    def type(self, box, text):
        self.tab.get_by_label(box, exact=True).fill(text)
        self.press("Enter")

    def open(self, name):
        chooser = self.tab.get_by_label("Page", exact=True)
        chooser.select_option(
            index=[one.split()[-1] for one in chooser.locator("option").all_inner_texts()].index(name)
        )
        self.wait()

    def value(self, box):
        return self.tab.get_by_label(box, exact=True).input_value()

    @property
    def message(self):
        return self.tab.inner_text("#message")

    @property
    def lines(self):
        """The label file's, by their pages."""
        lines = self._file.read_text().splitlines() if self._file.exists() else []
        return {line["page"]: line for line in map(json.loads, lines)}


@contextmanager
def user_at(folder, *arguments):
    with label_server(folder, *arguments) as address, browser_tab() as (tab, faults):
        tab.goto(address)
        user = User(tab, folder)
        user.wait()
        yield user
        assert not faults
