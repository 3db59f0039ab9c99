"""Docsify, which makes each page in the browser from a Markdown file. Every page's HTML is the same empty shell."""

from __future__ import annotations

import html
import json
import shutil
from datetime import datetime
from pathlib import Path
from string import Template

from ..content.news import news
from ..content.things import Article
from .static import StaticEngine, as_markdown, write

SHELL = Path(__file__).with_name("docsify.html")
PER_PAGE = 10


class Docsify(StaticEngine):
    name = "docsify"
    packages = ("docsify@4.13.1",)
    content = news("en")
    router, prefix = "history", ""

    def publish(self, data: Path, saved: list[Article], removed: list[Article]) -> dict[int, str]:
        public, content = data / "public", self.content
        if not public.exists():
            shutil.copytree(self.installed / "node_modules/docsify/lib", public / "lib")
        articles = {article.id: article for article in [*content.things, *saved]}
        for article in removed:
            shutil.rmtree(public / self._path(articles.pop(article.id)).strip("/"))
        pages = {self._path(each): f"# {each.title}\n\n*{_byline(each)}*\n\n{as_markdown(each)}" for each in saved}
        pages["/about/"] = "\n\n".join([f"# {content.about_title}", *content.about])
        newest = sorted(articles.values(), key=lambda article: article.time, reverse=True)
        pages |= self._index("/", "Latest news", newest)
        menu = {"Latest news": "/", **{name: f"/{name.lower()}/" for name in content.categories}}
        for name in content.categories:
            pages |= self._index(menu[name], name, [article for article in newest if article.category == name])
        menu[content.about_title] = "/about/"
        write(public / "_sidebar.md", "".join(f"- [{name}]({path})\n" for name, path in menu.items()))
        shell = Template(SHELL.read_text()).safe_substitute(
            title=html.escape(content.name), name=json.dumps(content.name), router=self.router, home=f"{self.prefix}/"
        )
        for path, text in pages.items():
            write(public / path.strip("/") / "README.md", text)
            write(public / ("" if self.prefix else path.strip("/")) / "index.html", shell)
        return {article.id: self.prefix + self._path(article) for article in saved}

    def pages(self, data: Path, origin: str) -> list[str]:
        """One page for each Markdown file, as the HTML has no links."""
        public = data / "public"
        files = sorted(file.relative_to(public) for file in public.rglob("README.md"))
        return [f"{self.prefix}/{file}".removesuffix("README.md") for file in files]

    def sources(self) -> list[Path]:
        return [*super().sources(), SHELL]

    def _path(self, article: Article) -> str:
        return f"/stories/{self.slug(article).lower()}/"

    def _index(self, path: str, title: str, articles: list[Article]) -> dict[str, str]:
        pages, starts = {}, range(0, len(articles) or 1, PER_PAGE)
        for number, start in enumerate(starts, 1):
            entries = [
                f"### [{each.title}]({self._path(each)})\n\n*{_byline(each)}*\n\n{each.blocks[0].text}"
                for each in articles[start : start + PER_PAGE]
            ]
            older = [f"[Older stories]({path}page/{number + 1}/)"] if number < len(starts) else []
            text = "\n\n".join([f"# {title}", *(entries or ["Nothing here yet."]), *older])
            pages[f"{path}page/{number}/" if start else path] = text
        return pages


class HashDocsify(Docsify):
    """In its default mode, where the whole site is one address with routes such as #/stories/."""

    name = "docsify-hash"
    router, prefix = "hash", "/#"


def _byline(article: Article) -> str:
    time = datetime.fromisoformat(article.time)
    return f"By {article.author}, {time.day} {time:%B %Y}"
