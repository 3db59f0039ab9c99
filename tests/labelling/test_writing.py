"""Text and Markdown say what the page says. Most pages here are written whole, with no model to choose."""

# ruff: noqa: E501  # a piece of markup reads best on one line

import html
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from stories import headline, story

from vbspider.analysis import Options, analyse
from vbspider.blocks.snapshot import UNREACHABLE, Snapshot
from vbspider.blocks.tree import build_tree
from vbspider.labelling.markdown import plain_text, write
from vbspider.labelling.reading import Reading

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(dollarmath_plugin)
STYLE = """<style>
.up{vertical-align:super} .down{vertical-align:sub} .nudged{position:relative;top:-.5em;font-size:70%}
.top{display:inline-block;vertical-align:top} .x{text-decoration:line-through} .none{display:none}
.clear{visibility:hidden} .quiet{position:absolute;width:1px;height:1px;overflow:hidden} .shut{height:0;overflow:hidden}
.fixed{user-select:none} .row{display:block} .hand{cursor:pointer} .code-line{white-space:pre}
</style>"""


@pytest.fixture(scope="module")
def reading(render):
    def read(body, lang="en"):
        page = f"<!doctype html><html lang={lang}>{STYLE}<main><p>First.</p>{body}<p>Last.</p></main>"
        snapshot = render(page)
        return Reading(build_tree(snapshot), snapshot.url, snapshot.fetched_at)

    return read


@pytest.fixture(scope="module")
def written(reading):
    """The text and the Markdown of all that a reader can reach, but for what has the class `out`."""

    def both(body, lang="en"):
        page = reading(body, lang)
        chosen = [
            one for one in page.passages if not one.flags & UNREACHABLE and "out" not in one.element.names.split()
        ]
        return [one.removeprefix("First.").removesuffix("Last.").strip("\n") for one in write(page, chosen)]

    return both


def shown(markdown):
    """The text that a parser reads, and the kinds of markup that it finds."""
    tokens = [one for token in PARSER.parse(markdown) for one in token.children or [token]]
    return "".join(one.content or " " * (one.block or "break" in one.type) for one in tokens), {
        one.type for one in tokens
    }


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("2<sup>31</sup> bytes and 10<sup>−4</sup>", "2^31 bytes and 10^−4"),
        ("2<span class=up>31</span> or 2<span class=nudged>16</span>", "2^31 or 2^16"),
        ("row<span class=top>7</span>", "row7"),
        ("H<sub>2</sub>O, CO<span class=down>2</span>, 5 m<sup>2</sup>, Ca<sup>2+</sup>", "H₂O, CO₂, 5 m², Ca²⁺"),
        ("x<sup>n+1</sup> y<sub>max</sub> 101<sub>2</sub> a<sub>i</sub>b", "x^(n+1) y_max 101_2 a_(i)b"),
        ("2<sup>2<sup>n</sup></sup> and (a+b)<sup>2</sup>", "2^(2^n) and (a+b)²"),
        ("by <sup>14</sup>C dating of 1<sup>1</sup>/<sub>2</sub> bones", "by ¹⁴C dating of 1 1/2 bones"),
        ("the 21<sup>st</sup> Acme<sup>TM</sup> Bolt<sup>®</sup> at 25<sup>o</sup>C", "the 21st Acme™ Bolt® at 25°C"),
        ("M<sup>me</sup> Roy, XIX<sup>e</sup>, 1<sup>er</sup>", "Mme Roy, XIXe, 1er"),
        ("now <sup>$</sup>19<sup>99</sup> or 1.299<sup>95</sup> € in all", "now $19.99 or 1.299,95 € in all"),
        ("in 2019<sup><a href=#n>3</a></sup>and<a href=#m><sup>4</sup></a>.", "in 2019 [3] and [4]."),
        (
            "reports<sup>1</sup> and studies<sup>2</sup> agree.<sup>3,4</sup>",
            "reports [1] and studies [2] agree. [3,4]",
        ),
        ("研究<sup>[12]</sup>表明面积为5米<sup>2</sup>", "研究[12]表明面积为5米²"),
        ("was <del>450</del>900, <span class=x>free</span>, <s>a <b>b</b></s>.", "was ~~450~~ 900, ~~free~~, ~~a b~~."),
        ("<s style=text-decoration:none>New</s> in", "New in"),
        ("214,<sup>43</sup> inkl. MwSt.", "214,43 inkl. MwSt."),
        ("PM<sub>2.5</sub>, C<sub>15:0</sub> and strain 28<sup>T</sup>", "PM₂.₅, C₁₅:₀ and strain 28ᵀ"),
        ("<p class=x>Withdrawn.", "~~Withdrawn.~~"),
        ("a gap<span class=clear> is what a long tooltip calls it</span> here", "a gap here"),
        ("the <a href=/p>plan<span class=sr-only> (new tab)</span></a>.", "the plan."),
    ],
)
def test_raised_lowered_struck_and_unseen_words(written, markup, text):
    plain, markdown = written(f"<p>{markup}</p>")
    assert plain == text
    assert shown(markdown)[0].strip() == text.replace("~~", "")


def test_a_title_goes_without_footnote_marks(reading):
    page = reading("<h1>CO<sub>2</sub> at 10<sup>3</sup> m<sup><a href=#n>1</a></sup>: a study</h1>")
    assert plain_text(page, page.passages[1], notes=False) == "CO₂ at 10^3 m: a study"


@pytest.mark.parametrize(
    "markup",
    [
        "<p class=none>{}</p>",
        "<div hidden><p>{}</p></div>",
        "<p class=clear>{}</p>",
        "<p style=opacity:0>{}</p>",
        "<div class=shut><p>{}</p></div>",
        "<p class=quiet>{}</p>",
        "<p style='position:absolute;left:-9999px;width:300px'>{}</p>",
        "<p>A <span>term<span class=clear style=position:absolute>{}</span></span> is here.</p>",
        "<p>A <button aria-controls=t>term</button><span id=t role=tooltip hidden>{}</span></p>",
        "<form><input type=email><button onclick=go()>Show me</button></form><p class=none>{}</p>",
        "<p style=font-size:0>{}</p>",
        "<p style=transform:scale(0)>{}</p>",
        "<h2>More details?</h2><p class=none>{}</p>",
        "<p>A <span class=hand>term</span><span class=none>{}</span> is here.</p>",
        "<p class=none>{}</p><details open><summary>More</summary><p>One.</details>",
        "<p class=none>{}</p><button aria-expanded=false>More</button><div hidden>One.</div>",
        "<button>Subscribe</button><p class=none>{}</p>",
        "<p><a href=/other>Read more</a></p><p class=none>{}</p>",
        "<button data-bs-target=#m>Join</button><div id=m class='modal none'><p>{}</p></div>",
        "<details><summary>Form</summary><div><p>Fill it in.</p><p hidden>{}</p></div></details>",
        "<details><summary>Form</summary><div><p>Fill it in.</p><p class='none form-success'>{}</p></div></details>",
    ],
)
def test_text_that_no_reader_can_reach(written, markup):
    assert "Secret" not in written(markup.format("Secret words."))[0]


@pytest.mark.parametrize(
    "markup",
    [
        "<details><summary>Why?</summary><p>{}</p></details>",
        "<details><summary>Why?</summary>{}</details>",
        "<div hidden=until-found><p>{}</p></div>",
        "<h3><button aria-expanded=false>Why?</button></h3><div class=none><p>{}</p></div>",
        "<h3 class=hand>Why?</h3><div class=shut><p>{}</p></div>",
        "<p><a href=#b>B</a></p><p>Between.</p><div id=b class=none><p>{}</p></div>",
        "<div class=none><p>{}</p></div><button>Read more</button>",
        "<div class=none><p>{}</p></div><div>展开全文</div>",
        "<p>It began<span class=none>{}</span> <a href=#>… mehr</a></p>",
        "<div class=spoiler><div class=none>{}</div></div>",
        "<div class=k1><p>One.</p></div><div class='k2 none'><p>{}</p></div>",
        "<div style='height:30px;overflow:hidden'><p>One.</p><p>Two.</p><p>{}</p></div>",
        "<p style='opacity:0;transform:translateY(9px)'>{}</p>",
        "<table><tr><td onclick=go()>Inherited<tr class=none><td>One.<tr class=none><td>{}</table>",
        "<div style='width:99px;overflow:hidden'><p>One.<p style='margin-left:200px;width:99px;overflow:hidden'>{}</div>",
        "<div><h3>Why?</h3><p class=none>{}</p><h3>When?</h3></div>",
        "<div class=fade-in style=opacity:0><p>{}</p></div>",
        "<div class=none><p>{}" + " An article that waits for its script." * 20 + "</p></div>",
    ],
)
def test_text_that_a_reader_can_open(written, markup):
    assert "Folded words." in written(markup.format("Folded words."))[0]


MATHML = "<math><mfrac><mi>a</mi><mn>2</mn></mfrac></math>"
ANNOTATED = (
    r"<math><semantics><mi>a</mi><annotation encoding=application/x-tex>\frac{a}{2}</annotation></semantics></math>"
)


@pytest.mark.parametrize(
    "markup",
    [
        MATHML,
        ANNOTATED,
        f"<span class=katex><span class=quiet>{ANNOTATED}</span><span aria-hidden=true>a2</span></span>",
        f"<mjx-container class=MathJax><svg></svg><mjx-assistive-mml class=quiet>{MATHML}</mjx-assistive-mml></mjx-container>",
        "<mjx-container><mjx-math><mjx-mfrac><mjx-frac><mjx-num><mjx-mi><mjx-c class=mjx-c1D44E></mjx-c></mjx-mi></mjx-num>"
        "<mjx-den><mjx-mn><mjx-c class=mjx-c32></mjx-c></mjx-mn></mjx-den></mjx-frac></mjx-mfrac></mjx-math></mjx-container>",
        rf"<span class=MathJax_Preview>a/2</span><span class=MathJax>a2{MATHML}</span><script type=math/tex>\frac{{a}}{{2}}</script>",
        r"<script type=math/tex>\frac{a}{2}</script>",
        f"<span class=mwe-math-element><span class=none>{ANNOTATED}</span><img src=/f.svg alt=a></span>",
        r"<img class=latex src=/latex.php alt='\frac{a}{2}'>",
        r"\(\frac{a}{2}\)",
        r"$\frac{a}{2}$<script src=/mathjax.js></script>",
    ],
)  # fmt: skip
def test_a_formula_comes_once_and_in_place(written, markup):
    assert written(f"<p>Half is {markup} of it.</p>") == [r"Half is $\frac{a}{2}$ of it."] * 2


def test_displayed_and_malformed_formulas(written):
    assert written(r"<p>So <script type='math/tex; mode=display'>a<b</script> holds.")[1] == "So\n\n$$a< b$$\n\nholds."
    matrix = "<math><mo>(</mo><mtable><mtr><mtd><mn>1</mn></mtd></mtr><mtr><mtd><mn>2</mn></mtd></mtr></mtable><mo>)</mo></math>"
    assert written(matrix)[0] == r"$( \begin{matrix} 1 \\ 2 \end{matrix} )$"
    assert written("<p>Of <math><mfrac><mi>a</mi></mfrac></math>.")[0] == "Of $a$."


def test_prices_and_code_are_no_formulas(written):
    body = r"<p>From $5 to $10, or <code>\(\alpha\)</code>.</p><script src=/mathjax.js></script>"
    assert written(body) == [r"From $5 to $10, or \(\alpha\).", r"From \$5 to \$10, or `\(\alpha\)`."]


@pytest.mark.parametrize(
    "markup",
    [
        "<pre><code class=language-py><span class=lineno>9 </span>if a:\n<span class=lineno>10 </span>  b()</code></pre>",
        "<pre data-lang=py><span class=row><i class=fixed>1</i>if a:</span><span class=row><i class=fixed>2</i>  b()</span></pre>",
        "<div class=highlight-py><table><tr><td><pre>1\n2</pre><td><pre>if a:\n  b()</pre></table></div>",
        "<pre class='brush: py'><table><tr><td class=gutter><pre>1\n2\n</pre><td><pre>if a:\n  b()</pre></table></pre>",
        "<table class=lang-py><tr><td>1<td class=code-line>if a:<tr><td>2<td class=code-line>  b()</table>",
        "<pre><button>Copy</button><code class='hljs py'><div>if a:</div><div>  b()</div></code></pre>",
        "<div><div><span>py</span> <button>Copy</button></div><pre>if a:\n  b()</pre></div>",
    ],
)  # fmt: skip
def test_code_keeps_its_language_and_loses_line_numbers_and_buttons(written, markup):
    assert written(markup) == ["if a:\n  b()", "```py\nif a:\n  b()\n```"]


def test_numbers_that_are_code_stay(written):
    assert written("<pre><span>1</span> a\n<span>2</span> b\n<span>3</span> c</pre>")[0] == "1 a\n2 b\n3 c"
    assert written("<div class=no-gutters><p>2024</p></div>")[0] == "2024"
    assert written("<pre>1\n2</pre><pre>a\nb</pre>")[0] == "1\n2\na\nb"
    assert written("<pre>  <b>a</b>\nb</pre>")[0] == "  a\nb"


def test_a_blank_line_of_code_in_its_own_box_stays(written):
    assert written("<pre><ol><li class=a>1<li class=b>&nbsp;<li class=c>b</ol></pre>")[0] == "1\n \nb"


def test_bare_text_in_closed_details_keeps_its_order(written):
    text = written("<details><summary>How</summary>Run <code class=c>a</code> first:<pre>b</pre>Then rest.</details>")[
        0
    ]
    assert text == "How\nRun a first:\nb\nThen rest."


def test_cells_stay_under_their_headers(written):
    text, markdown = written(
        "<table><caption>Sailings</caption><thead><tr><th rowspan=2>Port<th colspan=2>Leaves<tr><th>am<th>pm<tbody>"
        "<tr><td colspan=99>Winter<tr><td rowspan=3>Alby<td>7<td>2<tr></tr><tr><td colspan=2>none"
        "<tr><td class=none>x<td>Bray<td><code>a|b</code><td><ul><li>3<li>5</ul></table>"
    )
    assert text == "Sailings\nPort\tLeaves\n\tam\tpm\nWinter\nAlby\t7\t2\n\tnone\nBray\ta|b\t3 5"
    assert markdown == (
        "Sailings\n\n| Port | Leaves am | Leaves pm |\n| --- | --- | --- |\n| Winter |  |  |\n| Alby | 7 | 2 |\n"
        "| Alby | none | none |\n| Bray | `a\\|b` | - 3<br>- 5 |"
    )


def test_an_icon_in_a_cell_gives_its_words(written):
    markdown = written("<table><tr><th>Plan<th>Support<tr><td>Pro<td><img src=/t.png alt=Yes width=16></table>")[1]
    assert markdown.endswith("| Pro | Yes |")


def test_a_table_that_sets_a_picture_beside_its_text_is_no_table(written):
    assert written("<table><tr><td><img src=/a.jpg><td><p>One.<p>Two.</table>")[0] == "One.\nTwo."


def test_a_heading_in_a_row_of_its_own_stays_a_heading(written):
    markdown = written("<table><tr><td colspan=2><h2>Types</h2><tr><td>int<td>size</table>")[1]
    assert markdown == "## Types\n\n| int | size |\n| --- | --- |"


def test_huge_spans_make_no_huge_table(written):
    markdown = written("<table>" + "<tr><td colspan=1000 rowspan=65534>a<td>b" * 300 + "</table>")[1]
    assert markdown.count("| a | b |") == 300


def test_blocks_of_code_in_cells_come_under_the_names_of_their_columns(written):
    markdown = written("<table><tr><th>Old<th>New<tr><td><pre>a\n b</pre><td><pre>c\n d</pre></table>")[1]
    assert markdown == "**Old**\n\n```\na\n b\n```\n\n**New**\n\n```\nc\n d\n```"


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("<ol start=9><li>a<li>b<ul><li>c</ul><li value=20>d</ol>", "9. a\n10. b\n    - c\n20. d"),
        ("<ul><li>a</li><ul><li>b</ul><li>c<ol start=3><li>d</ol></ul>", "- a\n  - b\n- c\n\n  3. d"),
        ("<ul><li>a<blockquote><p>b<p>c</blockquote><pre>d</pre></ul>", "- a\n\n  > b\n  >\n  > c\n\n  ```\n  d\n  ```"),
        ("<ul><li><h2>A #</h2><p>b</ul>", "## A \\#\n\nb"),
        ("<dl><dt><code>f</code>(<em>x</em>)<dd>Does it.</dl>", "**`f`(x)**\n\nDoes it."),
        ("<div class='admonition note'><p class=admonition-title>Note<p>Mind.</div>", "> **Note**\n>\n> Mind."),
        ("<p><b>注意：</b>请看__init__</p>", "**注意**：请看\\_\\_init\\_\\_"),
        ("<p><b>See <a href=/a><code>a</code></a></b></p>", "**See [`a`](https://site.example/a)**"),
        ("<div><a href=/s/1><div>Ann</div><div>Hi.</div><div>9:14</div></a></div>",
         "> Ann\n>\n> Hi.\n>\n> [9:14](https://site.example/s/1)"),
        ("<div><button role=tab id=a>pip</button><button role=tab id=b>uv</button></div>"
         "<div role=tabpanel aria-labelledby=a>One.</div><div role=tabpanel aria-labelledby=b hidden>Two.</div>",
         "**pip**\n\nOne.\n\n**uv**\n\nTwo."),
        ("<div class=tabbed-set><div><label>pip</label><label>uv</label></div><div class=tabbed-content>"
         "<div class=tabbed-block>One.</div><div class='tabbed-block none'>Two.</div></div></div>",
         "**pip**\n\nOne.\n\n**uv**\n\nTwo."),
    ],
)  # fmt: skip
def test_structure(written, markup, markdown):
    assert written(markup)[1] == markdown


def test_pictures_come_with_their_captions_in_the_markdown_only(written):
    assert written(
        "<figure><img src=/loading.gif data-actual=/a.jpg alt='A [b]'><figcaption class=out>The quay.</figcaption></figure>"
        "<p>Text <img src=/s.png width=16 height=16><img class=emoji src=/e.png><img src=/t.gif width=1 height=1></p>"
        "<p><a href=https://ads.example/go><img src=/banner.png width=600 height=90></a></p>"
        "<div><a href=/other><img src=/teaser.jpg></a><p class=out><a href=/other>Another story</a></p></div>"
        "<p><img src=/b.png><noscript><img src=/b.png></noscript></p>"
    ) == ["Text", "![A \\[b\\]](https://site.example/a.jpg)\n\n*The quay.*\n\nText\n\n![](https://site.example/b.png)"]  # fmt: skip


def test_a_photo_is_no_icon_for_its_name(written):
    assert (
        written("<img src=/google-pixel.png class=bg-transparent><img src=/avatar-2.jpg width=800>")[1].count("![") == 2
    )


WORDS = st.lists(
    st.sampled_from([*"\\`*_[]()<>!#|~&$-+=:;.1a中，  ", "amp;", "http://a.b", "1. ", "```"]), max_size=6
).map("".join)
INLINE = st.sampled_from(
    ["{}", "{}", "<b>{}</b>", "<i>{}</i>", "<a href=/a>{}</a>", "<code>{}</code>", "<b><i>{}</i>a</b>", "<del>{}</del>"]
)
LINE = st.lists(st.tuples(INLINE, WORDS), min_size=1, max_size=4)
BLOCK = st.sampled_from(
    ["<p>{}</p>", "<p>a<br>{}</p>", "<h2>{}</h2>", "<dl><dt>{}</dl>", "<table><tr><td>{}<td>b</table>"]
)
PLAIN = {"text", "hardbreak", "code_inline", "paragraph", "link", "strong", "em", "s"}
BLOCK_KINDS = {"<h2": {"heading"}, "<ta": {"table", "thead", "tr", "th"}}


@settings(max_examples=200)
@given(BLOCK, LINE)
def test_page_text_stays_text(written, block, line):
    markup = block.format("".join(tag.format(html.escape(words)) for tag, words in line))
    text, markdown = written(markup)
    read, kinds = shown(markdown)
    assert "".join(read.replace("~", "").split()) == "".join(text.replace("~", "").split())
    assert {kind.removesuffix("_open").removesuffix("_close") for kind in kinds} <= PLAIN | BLOCK_KINDS.get(
        block[:3], set()
    )


def test_an_article_says_what_its_page_says(render):
    extra = (
        "<p style=display:none>Thank you for subscribing! You will get a message from us soon, so check your inbox.</p>"
        "<details><summary>Who pays?</summary><p>The county pays the rest, from a fund that it set up for storms.</details>"
    )
    page = story("Alby").replace("<p>Engineers", extra + "<p>Engineers")
    page = page.replace(f"<h1>{headline('Alby')}", "<h1>Board votes for 10<sup>3</sup> piles")
    item = analyse(render(page.replace(headline("Alby"), "Board votes for 103 piles")), Options()).item
    assert item.title == "Board votes for 10^3 piles"
    assert "subscribing" not in item.content
    assert "The county pays the rest" in item.content


def test_a_snapshot_of_format_1_still_gives_its_item():
    snapshot = Snapshot.from_bytes((Path(__file__).parents[1] / "format1" / "article.snapshot").read_bytes())
    item = analyse(snapshot, Options()).item
    assert item.title == "Harbour board of Alby votes to rebuild the quay"
    assert "2^31 stones" in item.content
    assert "| Stage | Weeks |" in item.content_markdown
    assert "![The quay](https://site.example/quay.jpg)" in item.content_markdown


def test_lines_stay_apart_in_markdown(written):
    text, markdown = written("<blockquote><p>Harbour Office<br>12 Quay Street<br>Tarnmouth</p></blockquote>")
    assert text == "Harbour Office\n12 Quay Street\nTarnmouth"
    assert PARSER.render(markdown).count("<br />") == 2


@pytest.mark.parametrize(
    ("control", "kept"),
    [
        ("<span>[<a href=/w?do=edit>edit</a>]</span>", ""),
        (" [ <a href=/w?do=edit>编辑</a> | <a href=/w?do=source>编辑源代码</a> ]", ""),
        (" <small><a href=/w?do=edit&part={}>Bearbeiten</a></small>", ""),
        (" <i>by</i> <a href=/ann>Ann</a>", " by Ann"),
        (" of <a href=/spindle>the spindle</a>", " of the spindle"),
    ],
)
def test_a_heading_goes_without_the_links_that_edit_its_section(written, control, kept):
    text, markdown = written(
        "".join(f"<h2>{name}{control.format(name)}</h2><p>Text.</p>" for name in ("Habit", "Range"))
    )
    assert text == f"Habit{kept}\nText.\nRange{kept}\nText."
    assert "do=" not in markdown
