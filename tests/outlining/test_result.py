import dataclasses
import json

import pytest
from markdown_it import MarkdownIt
from support.typed import BEES, WALL, cut_at

from crosshead import formats
from crosshead.document import Block, Document
from crosshead.errors import CrossheadError, InputError
from crosshead.outlining.result import authors_outline

SRT = "1\n00:00:01,000 --> 00:00:04,000\nHello\n\n2\n00:00:05,000 --> 00:00:08,000\nthere.\n"


def test_json_counts_code_points_with_line_ends_as_in_the_file():
    text = "🐝 Lead.\r\n\r\n## Café\u2028x\r\n\r\nBody.\r\n"
    line = authors_outline(formats.read(text.encode("utf-16"), "a.md")).to_bytes("json").decode()
    assert len(line.splitlines()) == 1
    shared = {"level": 2, "generated": False, "confidence": 1.0}
    assert json.loads(line) == {
        "source": "a.md",
        "title": "",
        "sections": [
            {"heading": "", "start": 0, "end": 11, **shared},
            {"heading": "Café x", "start": 11, "end": len(text), **shared},
        ],
    }


def test_only_the_format_of_the_input_keeps_its_encoding():
    data = "Café.\n".encode("utf-16")
    text, markdown = (authors_outline(formats.read(data, name)) for name in ("a.txt", "a.md"))
    assert text.to_bytes() == markdown.to_bytes("markdown") == data
    assert text.to_bytes("markdown") == "Café.\n".encode()


def test_the_text_of_a_section_has_no_markup_and_no_heading():
    outline = authors_outline(formats.read_text("# A\n\nSee [the\nhive](x).\n\n- *b*\n", "md"))
    assert outline.text_of(outline.sections[0]) == "See the hive.\n\nb"


def test_the_text_of_a_section_may_begin_and_end_inside_a_paragraph():
    text = f'A [link](https://example.org/Young). {BEES[0]} "Quoted" end.'
    cuts = [text.index("Young workers"), text.index('"Quoted')]
    outline = cut_at(formats.read_text(text, "markdown"), cuts)
    before, _, after = BEES[0].partition(" Young")
    expected = [f"A link. {before}", f"Young{after}", '"Quoted" end.']
    assert [outline.text_of(section) for section in outline.sections] == expected


def test_cues_run_together():
    outline = authors_outline(formats.read_text(SRT))
    assert outline.text_of(outline.sections[0]) == "Hello there."


def test_markdown_names_each_speaker():
    turns = ["<v Host>Hello", "<v Host>there.", "<v Guest>Thanks."]
    cues = "".join(f"\n00:0{n}.000 --> 00:0{n + 1}.000\n{turn}\n" for n, turn in enumerate(turns))
    page = authors_outline(formats.read_text(f"WEBVTT\n{cues}")).render("markdown")
    assert page == "*00:00*\n\n**Host:** Hello there.\n\n**Guest:** Thanks.\n"


def test_another_format_becomes_markdown_in_which_text_stays_text():
    kinds = [
        ("paragraph", "1. <b>not</b> a *list*"),
        ("paragraph", "# not a heading"),
        ("list", "one\ntwo"),
        ("table", "a | b\n1 | x|y"),
        ("code", "```\nfence"),
    ]
    blocks = tuple(Block(kind, n, n + 1, text) for n, (kind, text) in enumerate(kinds))
    outline = cut_at(Document("x" * len(blocks), blocks, "pdf", title="Report"), [0])
    page = MarkdownIt("commonmark").enable("table").render(outline.render()).replace("\n", "")
    assert page == (
        "<h1>Report</h1><h2>New 0</h2><p>1. &lt;b&gt;not&lt;/b&gt; a *list*</p>"
        "<p># not a heading</p><ul><li>one</li><li>two</li></ul>"
        "<table><thead><tr><th>a</th><th>b</th></tr></thead>"
        "<tbody><tr><td>1</td><td>x|y</td></tr></tbody></table><pre><code>```fence</code></pre>"
    )


def test_a_notebook_shows_headings_as_text():
    outline = cut_at(formats.read_text(f"a <img> {WALL}", "text"), [0], "<script>")
    shown = dataclasses.replace(outline, title="<i>")._repr_html_()
    assert all(
        f"&lt;{tag}&gt;" in shown and f"<{tag}>" not in shown for tag in ("script", "img", "i")
    )


def test_a_format_that_does_not_apply_is_explained():
    outline = authors_outline(formats.read_text(WALL))
    with pytest.raises(InputError, match="has no times"):
        outline.render("youtube")
    with pytest.raises(CrossheadError, match="unknown format 'pdf'"):
        outline.to_bytes("pdf")


@pytest.mark.parametrize("text", ["", " \n", "---\na: 1\n---\n"])
def test_an_empty_file_comes_back_as_it_was(text):
    outline = authors_outline(formats.read_text(text, "markdown"))
    assert outline.to_bytes() == text.encode()
    assert sum(section.end - section.start for section in outline.sections) == len(text)
