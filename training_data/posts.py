"""Runs of posts, for threads and for the comments under an article."""

from datetime import datetime, timedelta
from typing import Any

from training_data.chrome import links
from training_data.site import Site, text_of

Post = dict[str, Any]


def message(s: Site, earlier: list[Post], comment: bool) -> str:
    opening = not earlier and not comment
    lines = [s.prose("chat", 1, 3) for _ in (s.times(2, 5) if opening else s.times(1, 1 if comment else 3))]
    if not opening and s.maybe(0.25):
        lines = [s.say("quip")]
    if "".join(lines) in s.posted:
        return message(s, earlier, comment)
    s.posted.add("".join(lines))
    html = "<br>".join(lines) if s.has("line breaks") else "".join(f"<p>{line}</p>" for line in lines)
    if earlier and not comment and s.maybe(0.18):
        quoted = s.rng.choice(earlier)
        said = s.el("cite", s.word("wrote", quoted["author"]), css=s.small) + quoted["content"].split("\n")[-1]
        html = s.el("quote", said, tag="blockquote", css=f"background:#f7f7f7;border:{s.line};padding:8px") + html
    if not comment and s.maybe(0.12):
        html += s.el("", s.picture(400, 280))
    return html


def record(s: Site, layout: str, number: int, post: Post, body: str, when: str, comment: bool) -> str:
    bold = s.pick("user", "font-weight:700", "font-weight:700", f"color:{s.accent}", "")
    user = (
        s.link(post["author"], "user", bold, "user")
        if s.has("user link", 0.35 if comment else 0.8)
        else s.el(
            s.pick("user role", "user", ""),
            post["author"],
            tag=s.pick("user tag", "span", "b", "strong", "cite"),
            css=bold,
        )
    )
    stamp = s.el(
        "post_time", s.word("posted", when), tag=s.pick("time tag", "span", "em", "time", "small"), css=s.small
    )
    floor = s.span("floor", s.word("floor", number + 1), css=s.small) * s.has("floors", 0.6)
    rank = s.span("rank", s.say("rank"), css=s.small) * s.has("ranks", 0.45)
    text = s.el("post_text", body, css=f"font-size:{max(s.size, 14)}px;margin:8px 0")
    tools = [s.link(word) for word in s.word("post_tools").split("/")]
    actions = s.row("actions", tools, s.small + "text-align:right;" * s.has("actions right"))
    frame = s.pick("frame", f"border-bottom:{s.line};", f"border:{s.line};margin-bottom:8px;", "") + "padding:10px 0;"
    if layout in ("table", "panel"):
        stats = [s.el("", line) for line in s.word("user_stats").split("/")]
        stats += [s.el("", s.word("joined", s.date(s.moment() - timedelta(6300), "date_format")))] * s.has(
            "joined", 0.7
        )
        card = s.order("panel", s.el("user_name", user), s.el("avatar", s.picture(96, 96)))
        panel = s.el("user_panel", *card, rank, s.el("user_stats", *stats, css=s.small))
        if s.maybe(0.1):
            text += s.el("edited", s.word("edited", post["author"]), css=s.small)
        if s.maybe(0.4):
            text += s.el("signature", s.say("signature"), css=s.small + f"border-top:{s.line};margin-top:24px")
        if layout == "table":
            right = s.row("post_head", [stamp, s.link(s.word("only_author")), floor]) + text
            left = s.el(
                "user_cell",
                panel,
                tag="td",
                css="width:160px;background:#e5edf2;padding:12px",
                rowspan="2",
                valign="top",
            )
            cells = (
                s.el("post_cell", html, tag="td", css="padding:4px 18px", valign="top") for html in (right, actions)
            )
            rows = f"<tr>{left}{next(cells)}</tr><tr>{next(cells)}</tr>"
            return s.el("post", rows, tag="table", css=f"width:100%;border:{s.line}")
        right = s.row("post_head", [user * s.has("user twice", 0.3), stamp, floor]) + text + actions
        pair = [(panel, 20), (right, 80)][:: s.pick("panel side", 1, 1, -1)]
        return s.columns("post", *pair, css=frame + "background:#f2f6f9;" * (number % 2))
    if layout == "answers":
        votes = s.el("votes", f"▲<br>{s.rng.randrange(90)}<br>▼", css="font-size:18px;text-align:center")
        byline = s.row("post_head", [*s.order("answer", stamp, s.picture(28, 28) + " " + user), rank])
        return s.columns("post", (votes, 8), (text + actions + byline, 92), css=frame)
    if s.has("time below", 0.45):
        inner = s.row("post_head", [user, rank]) + text + s.row("post_foot", [stamp, floor, *tools], s.small)
    elif s.has("one line", 0.4):
        inner = s.el("", " ".join([user, stamp])) + text + actions
    else:
        inner = s.row("post_head", [user, rank, stamp, floor]) + text + actions
    if s.has("avatars", 0.7):
        return s.columns("post", (s.el("avatar", s.picture(44, 44)), 8), (inner, 92), css=frame)
    return s.el("post", inner, css=frame)


def posts(
    s: Site, number: int, start: datetime, layout: str, comment: bool = False, subject: str = ""
) -> tuple[list[str], list[Post]]:
    """Older forums repeat the `subject` above each post."""
    users = [s.say("user") for _ in range(number + 1)]
    html: list[str] = []
    labels: list[Post] = []
    for index in range(number):
        body = message(s, labels, comment)
        post: Post = {"content": text_of(body), "author": s.rng.choice(users)}
        if s.has("relative times", 0.15):
            when = s.say("ago")
        else:
            when, post["publication_date"] = s.date(start), [f"{start:%Y-%m-%d}"]
        one = record(s, layout, index, post, body, when, comment)
        if subject:
            line = "Re: " * bool(index) + subject
            one = s.el(
                "message", s.el("subject", s.link(line) if s.has("subject link") else line, css="font-weight:700"), one
            )
        if layout == "nested" and index > 1 and s.maybe(0.45):
            html[-1] = s.el("branch", html[-1], s.el("replies", one, css="margin-left:48px"))
        else:
            html.append(one)
        labels.append(post)
        start += timedelta(seconds=s.rng.randint(120, 90_000))
    return html, labels


def reply_form(s: Site) -> str:
    box = '<textarea rows="3" cols="60"></textarea>'
    hint = s.el("hint", s.word("reply_hint"), " ", " ".join(links(s, "account", 1, 2)), css=s.small)
    return s.el("reply_form", hint, box, s.el("", s.button("submit", s.word("reply"))), tag="form")
