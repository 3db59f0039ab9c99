"""Vendure, a shop without pages of its own, behind three storefronts that make every page in the browser."""

from __future__ import annotations

import json
import os
import shutil
from contextlib import AbstractContextManager
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from ..cache import cached_folder
from ..content.shop import shop
from ..content.things import Product
from ..engine import Engine
from ..processes import free_port, listening, require, run

PROJECT = Path(__file__).with_name("vendure_project")
SIZES = ("Small", "Medium", "Large")
SHOP = shop()


def variants(product: Product) -> list[dict[str, object]]:
    """Every fourth product comes in three sizes, of which the second is sold out."""
    return [
        {
            "name": size,
            "sku": f"{product.sku}-{size[0]}",
            "price": str(Decimal(product.price or 0) + 5 * at),
            "stock": 0 if at == 1 else product.stock,
        }
        for at, size in enumerate(SIZES if product.id % 4 == 1 else SIZES[:1])
    ]


class Vendure(Engine):
    storefront: str  # its source file
    prefix = ""  # of its routes
    packages = (
        "@vendure/core@3.7.3",
        "sql.js@1.17.0",
        "esbuild@0.28.2",
        "react@18.3.1",
        "react-dom@18.3.1",
        "react-router-dom@6.30.6",
        "react-window@1.8.11",
        "vue@3.5",
        "vue-router@4",
        *(f"@angular/{name}@18.2" for name in ("core", "common", "compiler", "router", "platform-browser")),
        "rxjs@7.8",
        "zone.js@0.14",
    )
    content = replace(SHOP, things=[one for one in SHOP.things if one.price])  # Vendure has no product without one

    @cached_property
    def installed(self) -> Path:
        return cached_folder("vendure", self.packages, self.install)

    def install(self, folder: Path) -> None:
        options = "--ignore-scripts", "--no-audit", "--legacy-peer-deps"
        run(require("npm", "Node.js"), "install", "--prefix", folder, *options, *self.packages)

    def publish(self, data: Path, saved: list[Product], removed: list[Product]) -> dict[int, str]:
        if not (public := data / "public").exists():
            shutil.copytree(PROJECT / "public", public)
            site = json.dumps({name: getattr(self.content, name) for name in ("name", "categories", "about")})
            bundler = self.installed / "node_modules/.bin/esbuild", PROJECT / self.storefront, "--bundle", "--minify"
            run(*bundler, f"--outfile={public}/app.js", f"--define:SITE={site}", env=self._environment())
        orders = {"saved": [vars(one) | {"reviews": [], "variants": variants(one)} for one in saved]}
        (data / "orders.json").write_text(json.dumps(orders | {"removed": [one.id for one in removed]}))
        run("node", PROJECT / "shop.js", "publish", str(free_port()), cwd=data, env=self._environment())
        return {one.id: f"{self.prefix}/product/item-{one.id}" for one in saved}

    def serve(self, data: Path) -> AbstractContextManager[int]:
        command = "node", PROJECT / "shop.js", "serve", str(port := free_port())
        return listening(*command, address=port, log=data / "server.log", cwd=data, env=self._environment())

    def main_fields(self, thing: Product) -> dict[str, object]:
        sizes = variants(thing) if len(variants(thing)) > 1 else []
        fields = {f"variants.{name}": [one[name] for one in sizes] for name in ("name", "price", "sku")}
        fields["variants.availability"] = ["InStock" if one["stock"] else "OutOfStock" for one in sizes]
        return thing.main_fields() | {"regular_price": None} | fields

    def pages(self, data: Path, origin: str) -> list[str]:
        """The routes, as the HTML has no links."""
        routes = [f"/category/{at}" for at in range(len(self.content.categories))]
        routes += [f"/product/item-{one.id}" for one in self.content.things]
        return ["/", *(self.prefix + route for route in ("/about", *routes))]

    def sources(self) -> list[Path]:
        return [*super().sources(), *sorted(file for file in PROJECT.rglob("*") if file.is_file())]

    def _environment(self) -> dict[str, str]:
        return os.environ | {"NODE_PATH": str(self.installed / "node_modules"), "VENDURE_DISABLE_TELEMETRY": "true"}


class VendureReact(Vendure):
    name, storefront = "vendure-react", "react.jsx"


class VendureVue(Vendure):
    name, storefront, prefix = "vendure-vue", "vue.js", "/#"


class VendureAngular(Vendure):
    name, storefront = "vendure-angular", "angular.js"
