"""A forum thread or a question with its answers."""

from training_data.chrome import Page, link_list, pager
from training_data.posts import posts, reply_form
from training_data.site import Site


def thread(s: Site, most: int = 14) -> Page:
    title, start = s.say("thread_title"), s.moment()
    layout = s.pick("posts", "table", "table" if s.zh else "panel", "panel", "nested", "flat", "answers")
    number = 1 if s.maybe(0.12) else s.rng.randint(1 + (most > 2), most)
    html, labelled = posts(s, number, start, layout, subject=title * s.has("subjects", 0.25))
    if len(html) > 1 and layout not in ("table", "panel") and s.has("opening apart", 0.7):
        rest = s.el("posts", s.heading(s.word("replies", len(labelled) - 1)), *html[1:])
        html = [s.el("question", html[0]), rest]
    elif len(html) > 2 and s.has("ad between", 0.3):
        html.insert(1, s.el("ad", s.link(s.say("promo")), css="padding:14px;text-align:center"))
    pages = pager(s) if len(labelled) > 8 else ""
    main = s.el(
        "thread",
        s.el("notice", s.say("forum_notice"), css="background:#ffe;padding:8px") * s.has("notice", 0.3),
        s.headline("thread_title", title, (16, 16, 18, 20, 24, 28)),
        s.el("views", s.word("thread_stats", len(labelled) - 1), css=s.small) * s.has("thread stats", 0.6),
        pages,
        s.el("posts", *html),
        pages,
        *s.order(
            "after", reply_form(s) * s.has("form", 0.7), link_list(s, "related", "thread_title") * s.has("similar")
        ),
    )
    json_ld = {"@type": "QAPage" if layout == "answers" else "DiscussionForumPosting", "headline": title}
    return Page(main, {"title": title, "posts": labelled}, json_ld=json_ld)


def short_thread(s: Site) -> Page:
    return thread(s, 2)
