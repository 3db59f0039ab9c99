"""The commands of docs/prices.md give the items and the output that it shows."""

import shutil

from conftest import CHECKOUT
from guides import follow_guide


def test_the_guides_commands_give_what_it_shows(tmp_path):
    shutil.copy(CHECKOUT / "scrapy.cfg", tmp_path)
    (tmp_path / "sample_sites").symlink_to(CHECKOUT / "sample_sites")
    feeds = follow_guide("prices.md", tmp_path, "watch/shops")
    assert [len(items) for items in feeds] == [4, 4, 2, 2]
    assert sum(bool(entry["price"]) for item in feeds[0] for entry in item["entries"]) == 16
