import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.typed import BEES, ESSAY, PARAGRAPHS, WALL, cut_at

from crosshead import formats

to_html = MarkdownIt("commonmark").enable("table").render


def texts(text):
    return [block.text for block in formats.read_text(text, "text").blocks]


def places_inside(document):
    return [
        offset
        for block in document.blocks
        if block.divisible
        for match in re.finditer(r"\s+(?=\S)", document.source[block.start : block.end])
        if not any(a < block.start + match.end() < b for a, b in block.protected)
        for offset in [block.start + match.end()]
    ]


@pytest.mark.parametrize(
    "text",
    [
        ESSAY,
        "\n\n".join(textwrap.fill(paragraph, 72) for paragraph in PARAGRAPHS),
        "\n\n".join(paragraph.replace(". ", ".\n") for paragraph in PARAGRAPHS),
        "\r\n".join(PARAGRAPHS),
        "\n".join(f"\t{paragraph}" for paragraph in PARAGRAPHS),
        "\n\n".join(textwrap.fill(p, 72, initial_indent="    ") for p in PARAGRAPHS),
        "\n".join(textwrap.fill(p, 72, initial_indent="    ") for p in PARAGRAPHS),
        textwrap.indent("\n\n".join(textwrap.fill(p, 66) for p in PARAGRAPHS), " " * 6),
        "\n\xa0\n".join(PARAGRAPHS),
    ],
    ids=[
        "plain",
        "wrapped",
        "sentence a line",
        "paragraph a line",
        "tabs",
        "first lines indented",
        "as in a book",
        "all indented",
        "no-break spaces",
    ],
)
def test_paragraphs_are_found_however_they_were_typed(text):
    blocks = formats.read_text(text, "text").blocks
    assert [block.text.replace("- ", "-") for block in blocks] == PARAGRAPHS
    assert {(block.kind, block.divisible) for block in blocks} == {("paragraph", False)}


@pytest.mark.parametrize(
    "text",
    [
        WALL,
        textwrap.fill(WALL, 72),
        textwrap.fill(re.sub(r"[.,]", "", WALL.lower()), 40),
        f"# Notes\n\nBy a student\n\n{WALL}\n",
        f"{BEES[0]}\n\n" * 20 + WALL * 7,
    ],
    ids=["one line", "wrapped", "unpunctuated", "under a title", "among paragraphs"],
)
def test_only_a_wall_is_divisible(text):
    *others, wall = formats.read_text(text, "text").blocks
    assert wall.divisible
    assert not any(block.divisible for block in others)


def test_a_wall_with_a_sentence_or_a_speaker_a_line_is_cut_between_lines():
    assert texts(WALL.replace(". ", ".\n")) == re.split(r"(?<=\.) ", WALL)
    turns = [f"{name}: so what about the hives" for name in ["Host", "Guest"] * 3]
    assert texts("\n".join(turns)) == turns


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one two", "one\n\n## New 1\n\ntwo"),
        ("one  two\r\n", "one \r\n\r\n## New 1\r\n\r\ntwo\r\n"),
        ("one \n two", "one \n\n## New 1\n\n two"),
    ],
)
def test_the_space_at_a_cut_becomes_a_line_break(text, expected):
    assert cut_at(formats.read_text(text), [text.index("two")]).render() == expected


WORDS = ["bee", "Hive.", "I", "-", "+", "*", "#", "##", "1990.", "2)", ">", "===", "---", "|"]
WORDS += ["~~~", "<div>", "[a]:", "`a b`", "[a b](c)", "**a b**", "_ _ _", "\nword", "\n    deep"]


@given(st.lists(st.sampled_from(WORDS), max_size=25), st.data())
def test_a_cut_never_turns_words_into_markup(words, data):
    text = " ".join(["Start", *words, "and", "end"])
    document = formats.read_text(text, "markdown")
    places = places_inside(document)
    cuts = data.draw(st.sets(st.sampled_from(places))) if places else set()
    written = cut_at(document, cuts).render()
    assert re.sub(r"## New \d+", "", written).split() == text.split()
    rejoined = re.sub(r"</p>\n<h2>New \d+</h2>\n<p>", " ", to_html(written))
    assert rejoined.replace("<br />", "").split() == to_html(text).replace("<br />", "").split()


def test_a_typed_list_or_table_inside_a_wall_is_not_cut():
    kept = "• north hive\n• south hive\nHive\tHoney\nnorth\t12 kg\nsouth\t9 kg"
    text = f"{textwrap.fill(WALL)}\n{kept}\n{textwrap.fill(WALL)}"
    start = text.index(kept)
    places = places_inside(formats.read_text(text, "text"))
    assert not [place for place in places if start <= place < start + len(kept)]
    assert min(places) < start < max(places)


def test_a_list_does_not_swallow_the_paragraphs_under_it():
    text = "\n".join([PARAGRAPHS[0], "- smoker", "- veil", *PARAGRAPHS[1:]])
    assert texts(text) == [PARAGRAPHS[0], "- smoker\n- veil", *PARAGRAPHS[1:]]


def test_a_dash_does_not_swallow_an_unpunctuated_wall():
    lines = textwrap.fill(re.sub(r"[.,]", "", WALL.lower()), 60)
    *_, item, rest = formats.read_text(f"well\n- so\n{lines}", "text").blocks
    assert (item.text, rest.divisible) == ("- so", True)


def test_underlined_headings_are_known():
    text = f"====\nBees\n====\n\n{BEES[0]}\n\nCare\n----\n\nIn May\n~~~~~~\n{BEES[1]}\n"
    blocks = formats.read_text(text, "text").blocks
    assert [(b.level, b.text) for b in blocks if b.level] == [
        (1, "Bees"),
        (2, "Care"),
        (3, "In May"),
    ]
    assert blocks[-1].text == BEES[1]


def test_a_rule_under_a_paragraph_makes_no_heading():
    assert texts(f"{textwrap.fill(BEES[0])}\n-----\n\n{BEES[1]}") == BEES


def test_an_indented_passage_among_flush_paragraphs_stays_whole():
    text = f"{BEES[0]}\n\n    So work the honey bees.\n\n    They teach order.\n\n{BEES[1]}"
    assert len(texts(text)) == 3
