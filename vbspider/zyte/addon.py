"""The add-on that takes the place of scrapy-zyte-api's."""

from __future__ import annotations

from typing import TYPE_CHECKING

import scrapy_poet

from vbspider.scrapy_ext.addon import Addon
from vbspider.zyte.provider import ZyteItemProvider

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

PROVIDER_ORDER = 1050  # before scrapy-zyte-api's (1100), which a project may keep for the types that we lack


class ZyteAddon(Addon):
    """Sets up vbspider, scrapy-poet and the provider that joins them."""

    def update_settings(self, settings: BaseSettings) -> None:
        super().update_settings(settings)
        scrapy_poet.Addon().update_settings(settings)  # type: ignore[attr-defined]
        if not settings.get("SCRAPY_POET_PROVIDERS"):
            settings.set("SCRAPY_POET_PROVIDERS", {}, settings.getpriority("SCRAPY_POET_PROVIDERS") or "addon")
        settings.setdefault_in_component_priority_dict("SCRAPY_POET_PROVIDERS", ZyteItemProvider, PROVIDER_ORDER)
