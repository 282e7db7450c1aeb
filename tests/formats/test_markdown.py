import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.typed import BEES, CONSTRUCTS, added_lines, cut_at, markdown_texts

from crosshead import formats
from crosshead.errors import InputError
from crosshead.outlining.result import authors_outline

to_html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
BOTH = pytest.mark.parametrize("format", ["markdown", "text"])


def seen(document):
    return [(block.kind, block.text) for block in document.blocks]


@BOTH
@pytest.mark.parametrize("name", CONSTRUCTS)
def test_a_construct_is_one_block(name, format):
    text = f"{BEES[0]}\n\n{CONSTRUCTS[name]}\n\n{BEES[1]}\n"
    _, block, _ = formats.read_text(text, format).blocks
    assert text[block.start : block.end] == CONSTRUCTS[name]
    assert not block.divisible


@BOTH
@given(text=markdown_texts())
def test_headings_at_every_block_change_nothing_else(text, format):
    document = formats.read_text(text, format)
    starts = [block.start for block in document.blocks if block.kind != "heading"]
    written = cut_at(document, starts).to_bytes().decode()
    added = [line for line in added_lines(text, written) if line.strip()]
    assert len(added) == len(starts)
    assert all(re.fullmatch(r"## New \d+", line.rstrip("\r\n")) for line in added)
    assert set(re.findall(r"\r\n?|\n", written)) <= set(re.findall(r"\r\n?|\n", text) or "\n")
    assert re.sub(r"<h2>New \d+</h2>\n", "", to_html(written)) == to_html(text)
    again = [pair for pair in seen(formats.read_text(written, format)) if pair[1][:4] != "New "]
    assert again == seen(document)


SCRAPS = [*"\n\n\r\t >-#*`|[]<\\\f\u2028🐝", "    ", "1. ", "```", "===", "---", "$$", ":::"]
SCRAPS += ["word ", "A. ", "<details>", "</details>", "<h2>", "<!-- toc -->", "~~~~", ": "]
SCRAPS += [BEES[0], "\n".join(BEES * 2)]


@BOTH
@given(st.lists(st.sampled_from(SCRAPS), max_size=40).map("".join))
def test_any_text_gives_blocks_in_order(format, text):
    document = formats.read_text(text, format)
    edges = [edge for block in document.blocks for edge in (block.start, block.end)]
    assert all(a <= b for a, b in pairwise([0, *edges, len(text)]))
    assert authors_outline(document).render() == text


@BOTH
@given(st.text(st.sampled_from([*"ab #*_`[]()<>&;\\!~|-1.", "é", "\n"]), min_size=1))
def test_a_heading_stays_text(format, heading):
    heading = f"A {heading}"
    written = cut_at(formats.read_text(BEES[0], format), [0], heading).render()
    plain = " ".join(heading.split())
    assert seen(formats.read_text(written, format))[0] == ("heading", plain)
    assert re.findall("<.*?>", to_html(written)) == ["<h2>", "</h2>", "<p>", "</p>"]


@pytest.mark.parametrize("heading", ["C# and F#", "R&D", "snake_case names", "2 * 3"])
def test_a_heading_has_no_needless_backslash(heading):
    assert cut_at(formats.read_text("Text."), [0], heading).render() == f"## {heading}\n\nText."


@pytest.mark.parametrize(
    "front", ["---\ntitle: 'Bees'\n# a comment\n\nx: 1\n---\n", '+++\ntitle = "Bees"\n+++\n']
)
def test_the_first_heading_goes_under_the_front_matter(front):
    document = formats.read_text(f"{front}Text.\n", "markdown")
    assert document.title == "Bees"
    assert cut_at(document, [0]).render() == f"{front}\n## New 0\n\nText.\n"


def test_prose_between_two_rules_is_not_front_matter():
    document = formats.read_text(f"---\n\n{BEES[0]}\n\n---\n\nEnd.\n", "markdown")
    assert seen(document) == [("paragraph", BEES[0]), ("paragraph", "End.")]


def test_headings_of_every_kind_are_known():
    text = '<h1 align="center">A &amp; B</h1>\n\nTwo\n---\n\n### *Three* `x` ###\n\n> # Quoted\n'
    document = formats.read_text(text, "markdown")
    assert [(block.level, block.text) for block in document.blocks] == [
        (1, "A & B"),
        (2, "Two"),
        (3, "Three x"),
        (0, "Quoted"),
    ]
    assert document.title == "A & B"


def test_a_container_that_is_never_closed_swallows_nothing():
    document = formats.read_text(":::note\n\nOne.\n\n# Two\n\nThree.", "markdown")
    assert [block.kind for block in document.blocks[1:]] == ["paragraph", "heading", "paragraph"]


def test_nesting_past_the_limit_is_refused_rather_than_dropped():
    assert formats.read_text("- " * 50 + "deep", "markdown").blocks[0].text == "deep"
    with pytest.raises(InputError, match="line 3: is nested"):
        formats.read_text("Text.\n\n" + "> " * 500 + "deep\n\nMore.", "markdown")
