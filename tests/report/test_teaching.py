"""From three pages labelled in the browser to a crawl of their site."""

import json
from datetime import date
from typing import NamedTuple

from browsing import browser_tab
from label_page import user_at

STYLE = "body { margin: 0 200px } .facts, footer { color: #666; font-size: 14px } aside { float: right; width: 200px }"


class Job(NamedTuple):
    title: str
    employer: str
    salary: int
    closes: date
    skills: list[str]


JOBS = [
    Job("Harbour pilot", "Wend Port Trust", 61000, date(2031, 3, 14), ["Tides, charts and radar", "Night work"]),
    Job("面点师", "青禾食品有限公司", 28500, date(2031, 4, 22), ["和面", "蒸制", "食品安全"]),
    Job("Bicycle mechanic", "Spoke & Spanner", 24750, date(2031, 5, 30), ["Wheel building", "Hydraulic brakes"]),
    Job("Archivist", "County Record Office", 33200, date(2031, 6, 18), ["Latin", "Cataloguing", "Palaeography"]),
    Job("茶艺师", "云岭茶庄", 26100, date(2031, 7, 25), ["评茶", "接待"]),
    Job("Tree surgeon", "Ash and Oak Ltd", 30900, date(2031, 8, 13), ["Climbing", "Chainsaw care", "First aid"]),
]


def page(body):
    return f"""<!doctype html><html lang=en><meta charset=utf-8><style>{STYLE}</style>
        <nav><a href=/>All jobs</a></nav>{body}<footer>Wendmouth Jobs. Advertise from £49.</footer>"""


def job_page(job):
    return page(f"""<aside><h3>Tips</h3><ul><li>Keep your letter short<li>Name a referee</ul></aside>
        <main><h1>{job.title}</h1>
        <p class=facts>Employer: {job.employer} · Bonus £500, salary £{job.salary:,} a year</p>
        <p class=facts>Posted 2 January 2025 | Closes {job.closes:%d %B %Y}</p>
        <p>{job.employer} is looking for someone to join a small team. The post is permanent, and begins in the
        autumn. Training is given in the first month, and the hours can be agreed.</p>
        <h2>Skills</h2><ul class=skills>{"".join(f"<li>{skill}" for skill in job.skills)}</ul></main>""")


def label(user, job):
    user.click("Employer", job.employer[:2])
    user.press("e")
    user.drag("Employer", f"£{job.salary:,}")
    user.press("s")
    user.click("Closes", f"{job.closes:%B}")
    user.press("c")
    user.click(job.skills[0])
    user.click(job.skills[-1], holding="Shift")
    user.push("skills", "#fields")
    user.press("Enter")


def test_three_labelled_pages_teach_a_crawl_of_their_site_a_new_type(run, serve, tmp_path):
    pages = {f"/jobs/{number}.html": job_page(job) for number, job in enumerate(JOBS)}
    links = "".join(f"<li><a href={path}>{job.title}</a>" for path, job in zip(pages, JOBS, strict=True))
    site = serve(pages | {"/": page(f"<h1>All jobs</h1><ul>{links}</ul>")})
    (folder := tmp_path / "saved").mkdir()
    for number in range(3):
        (folder / f"{number}.html").write_text(job_page(JOBS[number]))

    with user_at(folder) as user:
        user.open("0.html")
        user.type("address", f"{site.url}/jobs/0.html")
        user.push("+ type")
        user.type("new type", "Job")
        for name, kind in {"employer": "text", "salary": "money", "closes": "date", "skills": "list"}.items():
            user.push("+ field")
            user.tab.get_by_label("kind").select_option(kind)
            user.type("new field", name)
        label(user, JOBS[0])
        for number in (1, 2):
            user.open(f"{number}.html")
            user.push("Save address")
            user.press("7")
            label(user, JOBS[number])
        assert "vbspider train" in user.message
    assert (folder / "schema.toml").read_text().startswith('[job]\nemployer = "text"\nsalary = "money"\n')

    assert run("vbspider", "train", "saved/labels.jsonl", "-o", "model", "--cache", "cache").code == 0
    items = run("vbspider", "crawl", site.url, "--model", "model", "--type", "job").items
    assert {
        item["url"]: Job(item["title"], item["employer"], float(item["salary"]), item["closes"], item["skills"])
        for item in items
    } == {site.url + path: job._replace(closes=str(job.closes)) for path, job in zip(pages, JOBS, strict=True)}

    scores = run(
        "vbspider", "evaluate", "saved/labels.jsonl", "--model", "model", "--cache", "cache", "--format", "json"
    )
    fields = json.loads(scores.out)["fields"]
    assert {fields[name]["f1"] for name in ("page_type", "employer", "salary", "closes", "skills")} == {1}

    assert run("vbspider", "inspect", f"{site.url}/jobs/5.html", "--model", "model").code == 0
    with browser_tab() as (tab, faults):
        tab.goto((tmp_path / "report.html").as_uri())
        tab.click("[data-field=salary]")
        assert "30900" in tab.inner_text("[data-field=salary]") and "job" in tab.inner_text("#verdict")
        chosen, *lost = tab.locator(".candidate:visible").all_inner_texts()
        assert "Chosen: " in chosen and "Lost: " in lost[0] and not any(sign in chosen + lost[0] for sign in "=~_")
        assert not faults
