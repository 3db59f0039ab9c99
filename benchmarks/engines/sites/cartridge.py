"""Cartridge, the shop of the Mezzanine CMS, with its own theme. Its prices are in euros, as in "1.249,00 €"."""

import os
from dataclasses import replace
from pathlib import Path

from ..content.shop import shop
from ..content.things import Product
from ..processes import run, unpack_debian_packages
from .django import DjangoEngine


class Cartridge(DjangoEngine):
    name = "cartridge"
    packages = ("cartridge==1.3.4", "mezzanine==6.1.1", "django==4.0.10", "setuptools==80.9.0")
    content = shop()

    def install(self, folder: Path) -> None:
        super().install(folder)
        unpack_debian_packages(["locales"], folder)  # Cartridge formats prices with the C library's locales
        environment = os.environ | {"I18NPATH": str(folder / "usr/share/i18n")}
        run("localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8", env=environment)

    def listed_fields(self, thing: Product) -> dict[str, object]:
        return super().listed_fields(replace(thing, stock=1))  # a category shows the prices of sold-out products too

    def main_fields(self, thing: Product) -> dict[str, object]:
        if thing.stock and thing.price:
            return thing.main_fields() | {"currency": "EUR"}
        return thing.main_fields() | dict.fromkeys(["price", "regular_price", "currency"])  # the page shows no price
