"""A site that misleads the shipped model, with its labels."""

import json

TOPICS = ["bridge", "ferry", "library", "orchard", "market", "harbour", "school", "railway"]


WRITERS = ["k.moss", "r.adey", "p.voss", "j.hale", "t.finch", "m.crane", "s.wren", "d.lowe"]


def odd_page(number):
    """A site that misleads: its h1 is a slogan, its byline a sponsor, and a notice is set like the text."""
    topic = TOPICS[number]
    body = [
        f"The {topic} committee met on Monday and agreed to spend part of the reserve on long overdue repairs.",
        f"Members heard that the {topic} had been patched {number + 2} times, and that no more patching would hold.",
        f"Work on the {topic} should start in spring, if the county gives its consent before the end of the year.",
    ]
    html = f"""<!doctype html><title>Parish Notes</title><h1>News from the heart of the valley</h1>
    <p class=byline>By Valley Insurance</p><div class=q1>Repairs agreed for the {topic}</div>
    <p><time>{number + 10} April 2025</time></p><div class=text>{"".join(f"<p>{line}</p>" for line in body)}
    <p class=q4>The parish council meets in the hall on the first Monday of each month, and everyone is welcome.</p>
    </div><ul>{"<li><a href=/x>More notes</a>" * 9}</ul>
    <div class=q2>{WRITERS[number]}</div><div class=q3>{number + 1} March 2025</div>"""
    labels = {
        "title": f"Repairs agreed for the {topic}",
        "authors": [WRITERS[number]],
        "publication_date": [f"2025-03-{number + 1:02}"],
        "content": "\n".join(body),
    }
    return html, labels


def write_labels(folder, numbers, **changes):
    lines = []
    for number in numbers:
        html, labels = odd_page(number)
        (folder / f"{number}.html").write_text(html)
        url = f"https://parish.example/{number}"
        lines.append({"url": url, "page": f"{number}.html", "page_type": "news", "labels": labels | changes})
    (folder / "labels.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder / "labels.jsonl"
