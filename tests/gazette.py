"""A news site whose pages mislead when they are read alone, and tell the truth together.

Each page is headed by its section's name, and only a day over 12 tells the order of day and month.
"""

import random

PLACES = ["harbour", "library", "market", "school", "bridge", "ferry", "museum", "station", "orchard", "brewery"]
EVENTS = ["opens early", "gets a new roof", "closes for repairs", "wins a prize", "doubles in size", "is sold"]
PHRASES = [
    "the council said on Monday", "traders warned last week", "a spokeswoman confirmed", "residents were told",
    "engineers reported in spring", "the mayor explained", "two inspectors found", "the owners announced",
]  # fmt: skip
MENU = {"/about-the-paper": "About the paper", "/terms-of-use": "Terms of use", "/how-to-advertise": "How to advertise"}
STYLE = """<style>body { font: 16px/1.5 serif } h1 { font-size: 36px } h3 { font-size: 19px }
    .page { width: 700px; margin: auto }</style>"""


def headline(number):
    return f"The {PLACES[number % 10]} {EVENTS[number // 10 % 6]} after a long debate"


def day(number):
    return f"2025-03-{1 + number * 5 % 28:02}"


def prose(seed, count=5):
    pick = random.Random(seed)

    def sentence():
        return f"The {pick.choice(PLACES)} {pick.choice(EVENTS)} this year, as {pick.choice(PHRASES)} to the paper."

    return "".join(f"<p>{sentence()} {sentence()} {sentence()}</p>" for _ in range(count))


def frame(title, main, skin="old"):
    links = "".join(f'<li class="{skin}-item"><a href="{path}">{name}</a></li>' for path, name in MENU.items())
    return f"""<!doctype html><html lang="en"><head><title>{title}</title>{STYLE}</head><body>
        <div class="{skin}-top"><div class="{skin}-logo"><a href="/">Quay Gazette</a></div>
        <ul class="{skin}-menu">{links}</ul></div><div class="page {skin}">{main}</div>
        <div class="{skin}-foot"><p class="{skin}-legal">Copyright Quay Gazette</p></div></body></html>"""


def story(number, text=None):
    year, month, date = day(number).split("-")
    main = f"""<h1>Town and Harbour News</h1><div class="story"><h3>{headline(number)}</h3>
        <div class="meta"><span class="author">By Ann Lee</span> <span class="date">{date}/{month}/{year}</span></div>
        <div class="text">{text or prose(number)}</div></div>"""
    return frame("Town and Harbour News", main)


def redesigned_story(number):
    main = f"""<article class="post"><h1 class="headline">{headline(number)}</h1>
        <p class="byline">By Ann Lee, <time datetime="{day(number)}">{day(number)}</time></p>
        <section class="body">{prose(number)}</section></article>"""
    return frame(headline(number), main, "new")


def pages(count=12, story=story):
    entries = "".join(f'<li><h2><a href="/news/{n}">{headline(n)}</a></h2></li>' for n in range(count))
    site = {"/": frame("Quay Gazette", f'<h1>Latest</h1><ul class="latest">{entries}</ul>')}
    site |= {path: frame(name, f'<h1>{name}</h1><div class="info">{prose(name)}</div>') for path, name in MENU.items()}
    return site | {f"/news/{n}": story(n) for n in range(count)}


def truth(count=12):
    return {f"/news/{n}": (headline(n), day(n)) for n in range(count)}


def read(items):
    return {"/" + item["url"].split("/", 3)[3]: (item["title"], item["publication_date"]) for item in items}
