"""A page's breadcrumbs, in the ways that sites set them."""

from typing import Any

from training_data.site import Site


def _last_step(s: Site, title: str) -> str:
    """The page itself: by its title, whole or cut short, or as Chinese sites do by a word such as 正文."""
    way = s.pick("last crumb", "", "", "title", "title", "link", "cut", "word" if s.zh else "title")
    if way == "link":
        return s.el("", title, tag="a", href=s.path)
    text = {"title": title, "cut": title[:18] + "…" * (len(title) > 18), "word": s.pick("this page", "正文", "详情")}
    return s.span("current", text.get(way, ""))


def trail(s: Site, title: str) -> tuple[str, list[str], dict[str, Any]]:
    """Its HTML, the names between the home page and the page itself, and its JSON-LD."""
    names = [
        name for name in s.some(f"{s.kind}_menu", *s.pick("depth", (0, 1), (1, 2), (1, 2), (2, 4))) if name != title
    ]
    names = [name for name in names if name not in s.word("home")]
    lead_in, _, home = s.word("home").rpartition("：")
    home = s.name if s.has("home by name", 0.15) else home
    paths = [f"/c/{s.rng.randrange(10**4)}" for _ in names]
    if s.has("nested addresses"):
        paths = ["".join(paths[: at + 1]) for at in range(len(paths))]
    steps = [s.el("", name, tag="a", href=path) for name, path in zip(names, paths, strict=True)]
    if steps and s.has("unlinked section", 0.08):
        steps[-1] = names[-1]
    steps = [s.el("", home, tag="a", href="/")] * s.has("home crumb", 0.85) + steps
    last = _last_step(s, title)
    steps += [last] * bool(last)
    lead_in = lead_in + "：" if lead_in else s.word("you_are_here") + " " if s.has("lead-in", 0.12) else ""
    mark, css = s.pick("crumb", " &gt; ", " &gt; ", " / ", " » ", " › ", " &gt;&gt; "), s.small + "margin:10px 0;"
    way = s.pick("crumbs as", "text", "text", "list", "marked list" if s.zh else "list")
    if len(steps) < 2:
        html, names = "", []
    elif way == "text":
        html = s.el("breadcrumb", lead_in, mark.join(steps), mark * (not last and s.has("open end", 0.3)), css=css)
    else:  # a stylesheet draws the marks of a plain list
        parts = [part for step in steps for part in (mark * (way != "list"), step)][1:]
        items = (s.el("", part, tag="li", css="margin-right:10px") for part in parts)
        html = s.el(
            "breadcrumb", *items, tag=s.pick("crumb list", "ol", "ul"), css=css + "display:flex;list-style:none"
        )
        html = f"<nav>{html}</nav>" if s.has("crumbs in nav", 0.4) else html
    named = [(home, "/"), *zip(names, paths, strict=False), (title, s.path)]
    elements = [{"position": at, "name": name, "item": s.origin + path} for at, (name, path) in enumerate(named, 1)]
    return html, names, {"@type": "BreadcrumbList", "itemListElement": elements}
