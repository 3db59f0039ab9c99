"""`scrapy parse` with a callback that yields pages."""

from projects import ENVIRONMENT, SETTINGS
from stories import headline, story

SPIDER = """
import scrapy, vbspider

class Own(scrapy.Spider):
    name = "own"

    def parse(self, response):
        yield vbspider.Page(response, extra={"shelf": 7})
        yield from response.follow_all(css="nav a")
"""


def test_it_shows_typed_items_and_why_a_page_is_dropped(serve, run, tmp_path):
    site = serve({"/a": story("Alby", links=["/empty"]), "/empty": "<p>.</p>"})
    (tmp_path / "own.py").write_text(SPIDER)
    settings = SETTINGS | {"SPIDER_MODULES": ["own"]}
    (tmp_path / "own_settings.py").write_text("".join(f"{name} = {value!r}\n" for name, value in settings.items()))
    environment = ENVIRONMENT | {"SCRAPY_SETTINGS_MODULE": "own_settings"}
    outcome = run("scrapy", "parse", "--spider=own", "--nocolour", "--depth=2", f"{site.url}/a", env=environment)
    assert (outcome.code, "Traceback" in outcome.err) == (0, False), outcome.err
    for shown in (f"'title': '{headline('Alby')}'", "'shelf': 7", "'dropped': 'it has no content (empty)'"):
        assert shown in outcome.out
