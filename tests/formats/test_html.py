import re

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.splicing import kinds_and_texts, texts, with_headings, write_and_read_back

from crosshead import formats
from crosshead.errors import InputError

PROSE = "Bees dance to show the hive where the flowers are and how far it must fly."
PIECES = [
    f"<p>{PROSE}</p>",
    f"<P CLASS=a title='>'>{PROSE}",
    f"<div><div>{PROSE}</div></div>",
    f"{PROSE}<br><br>",
    f"<font size=2>{PROSE}",
    "<h2>Own</h2>",
    "<ul><li>One<li><p>Two</ul>",
    "<table><tr><td>a<td>b<tr><td>c<td>d</table>",
    "<pre>x &lt; 1\n</pre>",
    "<script>'<p>no</p>'</script>",
    "<!-- <p>no</p> -->",
    "<nav><p>Home</nav>",
    "<section>",
    "</section>",
    "</div>",
    "\r\n  ",
]


def read(page):
    return formats.read(page if isinstance(page, bytes) else page.encode(), "page.html")


def test_blocks_with_end_tags_left_out():
    document = read(
        "<!doctype html><title>Bees &amp; hives</title><style>p{}</style>"
        "<h2>Own<a class=headerlink>¶</a></h2>"
        "<p>One <b>bo</b>ld\n word<p>Two<sup class=reference>[1]</sup><ul><li>a<li>b</ul>"
        "<table><tr><td><p>c<td>d<tr><td>e<td>f</table><pre> x\n  y</pre><blockquote><p>Said"
        "</blockquote><p hidden>No</p>Loose<br>line<br><br>Last"
    )
    assert document.title == "Bees & hives"
    assert kinds_and_texts(document) == [
        ("heading", "Own"),
        ("paragraph", "One bold word"),
        ("paragraph", "Two"),
        ("list", "a\nb"),
        ("table", "c\td\ne\tf"),
        ("code", " x\n  y"),
        ("quote", "Said"),
        ("paragraph", "Loose\nline"),
        ("paragraph", "Last"),
    ]


@pytest.mark.parametrize(
    "layout",
    [
        "<p>Offer</p><main>{}</main><p>Offer</p>",
        "<p>Offer</p><div role=main>{}</div>",
        "<nav><p>Home<main>{}</main>",
        "<article><p>Teaser</article><article>{}<footer><p>Tags</footer></article>",
        "<header><p>Site</header><nav><h2>Menu</h2></nav>{}<aside><p>Ad</aside><footer>©</footer>",
        "<div class=has-sidebar><div class=sidebar><p>Ad</div>{}</div><div id=comments>Hi</div>",
        "<div><p>Offer</div><div id=content>{}</div>",
        "<form><ul><li><a href=/>Home</a><li><a href=/a>About</a></ul>{}</form>",
        "<table><tr><td>Links<td>{}</table>",
    ],
)
def test_only_the_main_content_is_read(layout):
    assert texts(read(layout.format(f"<p>{PROSE}</p>" * 3))) == [PROSE] * 3


def test_a_section_named_after_its_heading_is_content():
    page = f"<p>{PROSE}<section id=comments><h2>Comments</h2><p>Start with #.</section>"
    assert texts(read(page)) == [PROSE, "Comments", "Start with #."]


def test_headings_are_escaped_and_their_ids_unique():
    page = "<body id=bees>\r\n  <p>One</p>\r\n  <div><p ID='bees-1'>Two</p></div><p>Three<p>Four"
    written = with_headings(read(page), {0: "Bees", 1: "Bees", 2: '<i>"A" & B', 3: "?"}).decode()
    assert written == (
        '<body id=bees>\r\n  <h2 id="bees-2">Bees</h2>\r\n  <p>One</p>\r\n  '
        "<h2 id=\"bees-1-1\">Bees</h2>\r\n  <div><p ID='bees-1'>Two</p></div>"
        '<h2 id="ia--b">&lt;i&gt;"A" &amp; B</h2><p>Three<h2 id="section">?</h2><p>Four'
    )


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ("<!-- <meta charset=utf-8> --><meta charset=koi8-r>", "koi8-r", "Пчёлы"),
        ('<meta http-equiv=Content-Type content="text/html; charset=ISO-8859-1">', "cp1252", "“é”"),
        ('<?xml version="1.0" encoding="Shift_JIS"?>', "shift_jis", "蜜蜂"),
        ("<meta charset=utf-8>", "utf-16", "é"),
    ],
)
def test_a_declared_charset_is_read_and_kept(declaration, encoding, text):
    document = read(f"{declaration}<p>{text}".encode(encoding))
    assert texts(document) == [text]
    assert write_and_read_back(document, {0}, "Ő 🐝").decode(encoding).endswith(f"</h2><p>{text}")


@settings(max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=14), st.sets(st.integers(0, 9)))
def test_taking_the_new_headings_out_gives_the_original(pieces, chosen):
    page = "<body>" + "".join(pieces)
    written = write_and_read_back(read(page), chosen).decode()
    assert re.sub(r'<h2 id="new[-\d]*">NEW</h2>(\r?\n *)?', "", written) == page
    tree = lxml.html.document_fromstring(written)
    assert len(set(tree.xpath("//h2[.='NEW']/@id"))) == written.count("NEW")
    assert not tree.xpath("(//ul | //table | //pre | //nav)//h2[.='NEW']")


def test_open_inline_tags_are_fine_but_deep_nesting_is_refused():
    assert len(read(f"<font>{PROSE}<br><br>" * 500).blocks) == 500
    with pytest.raises(InputError, match="more than 200 deep"):
        read("<div>" * 201)
