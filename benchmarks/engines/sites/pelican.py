"""Pelican with its own theme, whose home, category, tag and author pages each show their newest article in full."""

from __future__ import annotations

from pathlib import Path

from ..content.news import news
from ..content.things import Article
from ..front import PLACEHOLDER
from ..processes import install_python_packages, run
from .static import StaticEngine, as_markdown, write


class Pelican(StaticEngine):
    name = "pelican"
    packages = ("pelican[markdown]==4.11.0",)
    content = news("en")

    def install(self, folder: Path) -> None:
        install_python_packages(self.packages, folder)

    def publish(self, data: Path, saved: list[Article], removed: list[Article]) -> dict[int, str]:
        content = self.content
        settings = {"SITENAME": content.name, "SITEURL": PLACEHOLDER, "TIMEZONE": "UTC", "DEFAULT_PAGINATION": 10}
        write(data / "pelicanconf.py", "".join(f"{name} = {value!r}\n" for name, value in settings.items()))
        write(data / "content/pages/about.md", "\n\n".join([f"Title: {content.about_title}", *content.about]))
        for article in saved:
            fields = {
                "Title": article.title,
                "Slug": self.slug(article),
                "Date": article.time,
                "Author": article.author,
                "Category": article.category,
                "Tags": ", ".join(article.tags),
            }
            header = "".join(f"{name}: {value}\n" for name, value in fields.items() if value)
            write(data / f"content/{article.id}.md", f"{header}\n{as_markdown(article)}")
        for article in removed:
            (data / f"content/{article.id}.md").unlink()
        run(self.installed / "bin/pelican", "content", "--output", "public", "--delete-output-directory", cwd=data)
        return {article.id: f"/{self.slug(article)}.html" for article in saved}
