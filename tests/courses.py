"""Colleges that offer courses, each with a layout and a wording of its own, and the labels of their pages."""

import json
import random

SCHEMA = """[course]
tutor = "text"
town = "text"
fee = "money"
places = "integer"
credits = "number"
starts = "date"
length = "duration"
topics = "list"
outline = "long_text"
brochure = "url"
photo = "image"
"""
SUBJECTS = ["Welding", "Pottery", "Beekeeping", "Bookbinding", "Sailing", "Weaving", "Joinery", "Baking", "Masonry"]
TUTORS = ["Ann Moss", "Raj Adey", "Petra Voss", "Jo Hale", "Tom van Finch", "Mei Crane", "Sam Wren"]
TOWNS = ["Oxmouth", "Port Ellery", "Leeming", "Upper Holt", "Brayford"]
TOPICS = ["Tools, and their care", "Safe working", "Choosing materials", "First project", "Finishing", "Common faults"]
MONTHS = ["January", "March", "May", "October"]
MENU = "<nav><a href=/>Home</a> <a href=/courses>All courses</a> <a href=/about>About us</a></nav>"
FOOTER = "<footer><p>Open 9 to 5, 6 days a week.</p><p>Registered charity 20451</p><p>Terms</p></footer>"


def course(number, site=0, without=()):
    """The page and its labels. `without` names rows that it lacks."""
    chance = random.Random(100 * site + number)
    subject, month, day = SUBJECTS[number % len(SUBJECTS)], chance.choice(MONTHS), chance.randint(13, 28)
    hours, minutes = chance.randint(1, 4), chance.choice([15, 30, 45])
    outline = [
        f"You begin with the basics of {subject.lower()}, and by week {turn + 2} you work on a piece of your own."
        for turn in range(chance.randint(2, 4))
    ]
    labels = {
        "title": f"{subject} for beginners",
        "tutor": chance.choice(TUTORS),
        "town": chance.choice(TOWNS),
        "fee": f"{chance.randint(40, 900)}.00",
        "places": chance.randint(7, 30),
        "credits": chance.choice([1.5, 2.5, 7.5]),
        "starts": f"2031-{[1, 3, 5, 10][MONTHS.index(month)]:02}-{day}",
        "length": 60 * hours + minutes,
        "topics": chance.sample(TOPICS, chance.randint(2, 5)),
        "outline": "\n".join(outline),
        "brochure": f"/files/{number}.pdf",
        "photo": f"/photos/{number}.jpg",
    }
    rows = {
        "tutor": (["Tutor", "Your tutor", "Course tutor"], labels["tutor"]),
        "fee": (["Fee", "Course fee", "Full fee"], f"£{labels['fee']}"),
        "deposit": (["Deposit"], f"£{chance.randint(5, 30)}.00"),
        "places": (["Places", "Places left"], labels["places"]),
        "credits": (["Credits"], labels["credits"]),
        "starts": (["Starts", "Start date"], f"{day} {month} 2031"),
        "length": (["Each session", "Session length"], f"{hours} hr {minutes} min"),
    }
    facts = [(names[site % len(names)], value) for name, (names, value) in rows.items() if name not in without]
    random.Random(site).shuffle(facts)
    box, row = [("table", "<tr><th>{}<td>{}"), ("dl", "<dt>{}<dd>{}"), ("div", "<p><b>{}:</b> {}</p>")][site % 3]
    name = "".join(random.Random(site).sample("bcdfghjklmnp", 4))
    html = f"""<!doctype html><meta charset=utf-8><title>{labels["title"]} | College {site}</title>{MENU}
    <img src=/logo.png width=90 height=30><main class={name}><h1>{labels["title"]}</h1>
    <p class={name}-where>Held in {labels["town"]} every week</p><img src={labels["photo"]} width=400 height=300>
    <{box} class={name}-facts>{"".join(row.format(*fact) for fact in facts)}</{box}>
    <h2>Topics</h2><ul>{"".join(f"<li>{topic}" for topic in labels["topics"])}</ul>
    <h2>Outline</h2>{"".join(f"<p>{line}</p>" for line in outline)}
    <h2>Before you come</h2><p>Bring an apron and stout shoes. Lunch is not provided, but the canteen is open.</p>
    <p><a href=/files/terms.pdf>Terms</a> · <a href={labels["brochure"]}>Brochure</a></p></main>{FOOTER}"""
    return html, labels | dict.fromkeys(without)


def index_page(numbers):
    """Its cards repeat the rows of the courses' own pages."""
    cards = "".join(
        f"<h2><a href=/courses/{number}>{labels['title']}</a></h2><table><tr><th>Tutor<td>{labels['tutor']}"
        f"<tr><th>Fee<td>£{labels['fee']}<tr><th>Places<td>{labels['places']}</table>"
        for number, (_, labels) in ((number, course(number)) for number in numbers)
    )
    return (
        f"<!doctype html><meta charset=utf-8><title>Courses</title>{MENU}<main><h1>Courses</h1>{cards}</main>{FOOTER}"
    )


def about_page():
    """It is set like a course."""
    opening = course(0)[0].partition("<h1>")[0]
    text = "<p>The college was founded in 1921, and has taught crafts to 40,000 people of the town since then.</p>" * 3
    return f"{opening}<h1>About us</h1>{text}<h2>Governors</h2><ul><li>Ann Moss<li>Jo Hale</ul></main>{FOOTER}"


def write_courses(folder, pages, schema=SCHEMA):
    """`pages` are addresses with what `course` gives."""
    lines = []
    for number, (url, (html, labels)) in enumerate(pages):
        (folder / f"{number}.html").write_text(html, "utf-8")
        known = {name: value for name, value in labels.items() if name == "title" or f"\n{name} =" in schema}
        lines.append(json.dumps({"url": url, "page": f"{number}.html", "page_type": "course", "labels": known}) + "\n")
    (folder / "labels.jsonl").write_text("".join(lines))
    (folder / "schema.toml").write_text(schema)
    return folder / "labels.jsonl"
