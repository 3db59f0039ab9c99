"""Small news pages for tests of the plumbing, where it matters which page an item came from, not how hard it is."""

SENTENCES = [
    "The harbour board of {0} voted on Tuesday to rebuild the northern quay, which has been closed since the storms of "
    "last winter tore away most of its timber, and said that work would begin before the end of the summer.",
    "Fishing crews in {0} have had to land their catch twelve miles down the coast, and several skippers told the "
    "meeting that the cost of fuel had taken most of what they earned this season.",
    '"We have waited long enough in {0}," the chair of the board said after the vote, adding that the regional '
    "government had agreed to pay for about two thirds of the repairs.",
    "Engineers expect the work in {0} to take fourteen months. The footpath along the sea wall will stay open, but "
    "visitors will not be able to park beside the old customs house.",
    "A final design for {0} goes on show at the library next week; residents have until the end of the month to "
    "send their comments to the board, which meets again in June.",
]
CSS = "body { margin: 0 auto; max-width: 760px; font: 17px/1.5 serif }"


def story(town, *, head="", links=(), next_url=None):
    """An article that names `town` in its headline and in each paragraph."""
    paragraphs = "".join(f"<p>{sentence.format(town)}</p>" for sentence in SENTENCES)
    menu = " ".join(f'<a href="{link}">Section {number}</a>' for number, link in enumerate(links))
    pager = f'<div class="pagination"><a rel="next" href="{next_url}">Next page</a></div>' if next_url else ""
    head += f'<link rel="next" href="{next_url}">' if next_url else ""
    return f"""<!doctype html><html lang="en"><head><title>{headline(town)}</title>
        <meta property="og:type" content="article">{head}</head>
        <body><nav>{menu}</nav><main><article><h1>{headline(town)}</h1>
        <p class="byline">By Edith Marsh, <time datetime="2025-03-12">12 March 2025</time></p>
        <div class="article-body">{paragraphs}</div>{pager}</article></main>
        <footer>© The Coast Courier</footer></body></html>"""


def headline(town):
    return f"Harbour board of {town} votes to rebuild the quay"


def index(links):
    entries = "".join(
        f'<li><h2><a href="{link}">Story {number} of the week from along the coast</a></h2><time>12 March</time></li>'
        for number, link in enumerate(links)
    )
    return f'<!doctype html><html lang="en"><title>Latest news</title><h1>Latest news</h1><ul>{entries}</ul></html>'
