"""A journal's page for one paper."""

from datetime import timedelta

from training_data.chrome import Page, link_list, links
from training_data.site import Site, text_of


def author_line(s: Site, names: list[str], role: str = "authors") -> str:
    marks = s.pick("marks", "sup", "sup", "none", "none", "plain")
    shown = []
    for name in names:
        mark = s.rng.choice(["1", "2", "1,2", "1*", "3"])
        name = s.link(name, "author", folder="author") if s.has("author links") else name
        shown.append(name + {"sup": f"<sup>{mark}</sup>", "plain": mark, "none": ""}[marks])
    if s.has("author row", 0.3) and s.zh:
        return s.row(role, shown)
    text = s.word("name_gap").replace("_", " ").join(shown)
    if role == "authors" and s.has("author label", 0.3):
        return s.field(role, s.word("authors"), text)
    return s.el(role, text, css="margin:8px 0")


def abstract(s: Site, language: str) -> str:
    if not s.has("structured", 0.3):
        return s.prose("finding", 4, 8, language)
    heads = s.say("structure", language).split("/")
    parts = [f"<b>{head}</b> {s.prose('finding', 1, 3, language)} " for head in heads]
    return s.pick("structure break", "", "<br>").join(parts)


def section(s: Site, role: str, label: str, text: str) -> str:
    if s.has(f"{role} heading", 0.25 if s.zh else 0.9 if role == "abstract" else 0.3):
        return s.el(role, s.heading(label), s.el("", text, tag=s.pick("abstract tag", "p", "div")), css="margin:12px 0")
    return s.field(role, label, text)


def keyword_line(s: Site, label: str, words: list[str]) -> str:
    shown = [s.link(word, folder="search") if s.has("keyword links") else word for word in words]
    return section(s, "keywords", label, s.word("keyword_gap").replace("_", " ").join(shown))


def references(s: Site) -> str:
    items = []
    for number in s.times(4, 18):
        language = s.rng.choice([s.language, s.language, "en"])
        doi = " DOI: " + s.link(s.say("doi")) if s.maybe(0.5) else ""
        items.append(s.el("reference", f"[{number + 1}] ", s.say("reference", language), doi, tag="li"))
    return s.el("references", s.heading(s.word("references")), s.el("", *items, tag="ul"))


def paper(s: Site) -> Page:
    portal = s.has("portal", 0.3)
    journal = s.say("journal") if portal else s.name
    title, day = s.say("paper_title"), s.moment()
    authors = list(dict.fromkeys(s.say("person") for _ in s.times(1, 6)))
    keywords = s.some("term", 3, 6) if s.maybe(0.88) else []
    doi = s.say("doi") if s.has("doi", 0.8) else ""
    dated = s.has("dated", 0.8)
    summary = abstract(s, s.language)
    issue = s.word("issue").replace("YEAR", str(day.year))
    source = s.link(journal, "journal") + " " + issue
    source = (
        s.field("source", s.word("journal_label"), source) if s.has("source label", 0.4) else s.el("source", source)
    )
    doi_line = s.field("doi", s.word("doi_label"), s.link(s.pick("doi", "", "", "https://doi.example/") + doi)) * bool(
        doi
    )
    history = [s.word("published", s.date(day, "date_format"))] * dated
    if s.has("history", 0.7):
        earlier = {"received": s.rng.randint(120, 300), "revised": s.rng.randint(20, 100)}
        history[:0] = [s.word(key, s.date(day - timedelta(days), "date_format")) for key, days in earlier.items()]
    dates = s.row("history", history, s.small)
    places = (s.el("", f"{number + 1}. ", s.say("affiliation")) for number in s.times(1, 3))
    centre = "text-align:center;" * s.has("centred", 0.4)
    front = [s.headline("paper_title", title, (18, 20, 22, 26, 30)), author_line(s, authors)]
    front.append(s.el("affiliations", *places, css=s.small) * s.has("affiliations", 0.8))
    body = [section(s, "abstract", s.word("abstract"), summary)]
    body += [keyword_line(s, s.word("keywords"), keywords)] if keywords else []
    if s.zh and s.has("english", 0.65):
        english = s.el("title_en", s.say("paper_title", "en"), css="font-size:17px;font-weight:700;margin:10px 0")
        english += author_line(s, [s.say("romanised") for _ in authors], "authors_en")
        (front if s.has("english front") else body).append(english)
        body.append(section(s, "abstract", "Abstract", abstract(s, "en")))
        body += [keyword_line(s, "Key words", s.some("term", 3, 5, "en"))] if keywords else []
    before: list[str] = []
    for key, line in (("source", source), ("doi", doi_line), ("dates", dates)):
        s.pick(f"place of {key}", before, front, body).append(line)
    body += [s.field("note", *line.split("="), s.small) for line in s.some("paper_note", 0, 4)]
    if s.has("cite", 0.5):
        cited = f"{', '.join(authors)}. {title}[J]. {journal}, {issue}."
        body.append(s.el("citation", s.heading(s.word("cite")), cited, css="background:#f6f6f6;padding:8px"))
    full = ""
    if s.has("full text", 0.25):
        for heading in s.some("section", 3, 5):
            full += s.heading(heading) + "".join(s.el("", s.prose("finding", 3, 7), tag="p") for _ in s.times(1, 3))
    main = s.el(
        "paper",
        *before,
        s.el("paper_head", *front, css=centre),
        s.row("tools", links(s, "paper_tool", 2, 5)),
        *body,
        s.el("article_body", full),
        references(s) * s.has("references", 0.65),
        link_list(s, "related", "paper_title") * s.has("similar"),
    )
    labels = {"title": title, "authors": authors, "abstract": text_of(summary), "keywords": keywords, "doi": doi}
    labels |= {"journal": journal, "publication_date": [f"{day:%Y-%m-%d}"] * dated, "content": text_of(summary + full)}
    meta = [("citation_title", title), ("citation_journal_title", journal), ("citation_doi", doi)]
    meta += [("citation_author", name) for name in authors] + [("citation_date", f"{day:%Y/%m/%d}" * dated)]
    return Page(main, labels, meta)
