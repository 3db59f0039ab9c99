"""Debian's WordPress on PHP's own server and a private MariaDB, with a classic theme and a block theme."""

from __future__ import annotations

import getpass
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..content.news import news
from ..content.things import Thing
from ..engine import Engine
from ..processes import free_port, listening, require, run, unpack_debian_packages

PROJECT = Path(__file__).with_name("wordpress_project")
NEEDS = "php-cli php-mysql php-xml php-mbstring mariadb-server-core"


class WordPress(Engine):
    name = "wordpress"
    packages = tuple(
        f"{package}=6.1.*"  # Debian withdraws a patch release when the next one comes
        for package in (
            "wordpress",
            "wordpress-l10n",
            "wordpress-theme-twentytwentyone",
            "wordpress-theme-twentytwentythree",
        )
    )
    content = news("en")
    theme, locale, permalinks = "twentytwentyone", "en_US", "/%year%/%monthnum%/%day%/%postname%/"

    def install(self, folder: Path) -> None:
        unpack_debian_packages(self.packages, folder)
        root = folder / "usr/share/wordpress"
        (root / "wp-config.php").write_text("<?php require getenv('BENCH_CONFIG');\n")

    def publish(self, data: Path, saved: list[Thing], removed: list[Thing]) -> dict[int, str]:
        arguments = self.write_orders(data, saved, removed), self.theme, self.locale, self.permalinks
        with self._php(data) as options:
            output = run(require("php", NEEDS), PROJECT / "publish.php", *arguments, **options)
        return dict(json.loads(output.splitlines()[-1]))

    @contextmanager
    def serve(self, data: Path) -> Iterator[int]:
        port = free_port()
        command = require("php", NEEDS), "-S", f"127.0.0.1:{port}", PROJECT / "router.php"
        with self._php(data) as options, listening(*command, address=port, log=data / "server.log", **options):
            yield port

    def sources(self) -> list[Path]:
        return [*super().sources(), PROJECT / "publish.php"]

    @contextmanager
    def _php(self, data: Path) -> Iterator[dict[str, object]]:
        """Run the site's database, and give the folder and environment in which PHP finds it."""
        (data / "database/wordpress").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as private:
            socket = Path(private, "socket")
            command = [require("mariadbd", NEEDS), "--no-defaults", f"--datadir={data}/database", f"--socket={socket}"]
            command += ["--skip-networking", "--skip-grant-tables", f"--user={getpass.getuser()}"]
            command += ["--innodb-log-file-size=4M", "--innodb-flush-log-at-trx-commit=0"]
            variables = {"BENCH_CONFIG": str(PROJECT / "config.php"), "BENCH_DATABASE": str(socket)}
            with listening(*command, address=socket, log=data / "database.log"):
                yield {"cwd": self.installed / "usr/share/wordpress", "env": os.environ | variables}


class ChineseWordPress(WordPress):
    name = "wordpress-zh"
    content = news("zh")
    theme, locale, permalinks = "twentytwentythree", "zh_CN", "/archives/%post_id%"
