"""Hexo with the NexT theme: a Chinese blog with one author, and Chinese addresses."""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path

from ..content.news import news
from ..content.things import Article
from ..front import PLACEHOLDER
from ..processes import run
from .static import StaticEngine, as_markdown, write

AUTHOR = "林晓舟"
THEME = {
    "scheme": "Gemini",
    "menu": {
        "home": "/ || fa fa-home",
        "about": "/about/ || fa fa-user",
        "tags": "/tags/ || fa fa-tags",
        "categories": "/categories/ || fa fa-th",
        "archives": "/archives/ || fa fa-archive",
    },
    "creative_commons": {"post": True},
    "vendors": {"plugins": "custom", "custom_cdn_url": "/vendor/${npm_name}/${minified}"},
}
VENDORED = ["animejs/lib", "animate.css", *(f"@fortawesome/fontawesome-free/{part}" for part in ("css", "webfonts"))]


class Hexo(StaticEngine):
    name = "hexo"
    packages = (
        "hexo@7.3.0",
        "hexo-theme-next@8.29.0",
        "hexo-generator-archive@2.0.0",
        "hexo-generator-category@2.0.0",
        "hexo-generator-index@4.0.0",
        "hexo-generator-sitemap@3.0.1",
        "hexo-generator-tag@2.0.0",
        "hexo-renderer-marked@7.0.1",
        "hexo-renderer-stylus@3.0.1",
        "animejs@3.2.1",
        "animate.css@3.1.1",
        "@fortawesome/fontawesome-free@7.0.0",
    )
    content = news("zh")

    def main_fields(self, thing: Article) -> dict[str, object]:
        return thing.main_fields() | {"authors": [AUTHOR]}

    def publish(self, data: Path, saved: list[Article], removed: list[Article]) -> dict[int, str]:
        if not (data / "source").exists():
            self._set_up(data)
        for article in saved:
            fields = {"title": article.title, "date": article.time, "categories": article.category}
            text = as_markdown(article).replace("\n\n", "\n\n<!-- more -->\n\n", 1)
            _write_page(data / f"source/_posts/{self.slug(article)}.md", text, **fields, tags=article.tags)
        for article in removed:
            (data / f"source/_posts/{self.slug(article)}.md").unlink()
        shutil.rmtree(data / "public", ignore_errors=True)  # with the next line, what `hexo clean` does
        (data / "db.json").unlink(missing_ok=True)
        run(self.installed / "node_modules/.bin/hexo", "generate", "--bail", cwd=data, env=os.environ | {"TZ": "UTC"})
        for folder in VENDORED:  # what the theme would take from a CDN
            shutil.copytree(self.installed / "node_modules" / folder, data / "public/vendor" / folder)
        return {each.id: f"/{each.time[:10].replace('-', '/')}/{self.slug(each)}/" for each in saved}

    def _set_up(self, data: Path) -> None:
        content = self.content
        package = json.loads((self.installed / "package.json").read_text())
        write(data / "package.json", json.dumps(package | {"hexo": {"version": "7.3.0"}}))
        (data / "node_modules").symlink_to(self.installed / "node_modules")
        config = {"title": content.name, "author": AUTHOR, "language": content.language, "url": PLACEHOLDER}
        write(data / "_config.yml", json.dumps(config | {"theme": "next", "theme_config": THEME}))
        _write_page(data / "source/about/index.md", "\n\n".join(content.about), title=content.about_title)
        _write_page(data / "source/tags/index.md", "", title="标签", type="tags")
        _write_page(data / "source/categories/index.md", "", title="分类", type="categories")


def _write_page(file: Path, text: str, **fields: object) -> None:
    front_matter = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    write(file, f"---\n{front_matter}---\n{text}")
