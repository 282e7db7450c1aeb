import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.splicing import kinds_and_texts, texts, with_headings, write_and_read_back

from crosshead import formats

ENCLOSURES = [
    "{{Quote|text=One.\n\nINSIDE {{lang|fr|{{{1}}}}}\n\n== INSIDE ==\n|}}",
    "{|\n|-\n| One.\n\nINSIDE\n{|\n| a\n|}\n\nINSIDE {{a\n|}}\n\nINSIDE\n|}",
    'Cited.<ref name="a/b">One.\n\nINSIDE</REF > And on.<ref name=b/>',
    "[[File:Bee.jpg|thumb|A [[bee]].\n\nINSIDE]]",
    "<!-- }} One.\n\nINSIDE -->",
    "<nowiki>{{\n\nINSIDE</nowiki>",
    "<blockquote>One.\n\nINSIDE\n</blockquote>",
    "<table><tr><td>One.\n\nINSIDE\n</table>",
    "{{col-begin}}{{legend|red}}\n\nINSIDE\n\n{{col-end}}",
    "<syntaxhighlight lang=c>\nint a;\n\nINSIDE\n</syntaxhighlight>",
]
PIECES = [
    *ENCLOSURES,
    "'''Bees''' are [[insect]]s.",
    "A long line of pasted text. " * 8,
    "== Own ==",
    "* One\n* Two",
    " code",
    "{{Main|Bee}}",
    "[[Category:Bees]]",
]


def read(text):
    return formats.read(text.encode(), "Bee.wiki")


def test_blocks_are_what_a_reader_sees():
    document = read(
        "{{Infobox\n| a = b\n}}\n'''Bees''' are\n[[insect]]s.<ref>Book</ref>\n"
        "=== [[Hive]]s === <!-- c -->\n* One\n* Two\n\n"
        '{| class="wikitable"\n! A !! B\n|-\n| align="left" | [[c|C]]\n| D\n|}\n\n[[Category:Bees]]'
    )
    assert kinds_and_texts(document) == [
        ("paragraph", "Bees are insects."),
        ("heading", "Hives"),
        ("list", "One\nTwo"),
        ("table", "A\tB\nC\tD"),
    ]
    assert document.blocks[1].level == 3


def test_a_heading_goes_below_the_infobox_and_above_a_hatnote():
    document = read("{{Infobox}}\r\nOne.\r\n\r\n{{Main|Hive}}\r\nTwo.")
    assert with_headings(document, {0: "A", 1: "B"}) == (
        b"{{Infobox}}\r\n== A ==\r\nOne.\r\n\r\n== B ==\r\n{{Main|Hive}}\r\nTwo."
    )


@pytest.mark.parametrize("heading", ["{{delete}} [[a|b]]", "=x=", "<ref>", "''a'' ~~~~", "__TOC__"])
def test_a_heading_is_never_markup(heading):
    written = write_and_read_back(read("One."), {0}, heading)
    assert not re.search(rb"[{\[<]|''|~~~|__|= =", written)


@pytest.mark.parametrize("opening", ["{{cite", "[[link", "<ref>", "<div>"])
def test_a_bracket_that_is_never_closed_hides_nothing(opening):
    assert texts(read(f"One {opening}\n\nTwo.\n\nThree."))[1:] == ["Two.", "Three."]


def test_an_open_table_runs_to_the_next_heading():
    assert kinds_and_texts(read("{|\n| a\n\nb\n== Own ==\nTwo.")) == [
        ("table", "a b"),
        ("heading", "Own"),
        ("paragraph", "Two."),
    ]


def test_a_redirect_has_no_place_for_a_heading():
    assert read("#REDIRECT [[Bee]]\n").blocks == ()


@settings(max_examples=200, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["\n", "\n\n"])), max_size=9),
    st.sets(st.integers(0, 9)),
    st.sampled_from(["\n", "\r\n"]),
)
def test_taking_the_new_headings_out_gives_the_original(pieces, chosen, line_end):
    text = "".join(piece + gap for piece, gap in pieces).replace("\n", line_end)
    written = write_and_read_back(read(text), chosen).decode()
    assert re.sub(rf"(?m)^== NEW =={line_end}", "", written) == text
    for enclosure in (enclosure.replace("\n", line_end) for enclosure in ENCLOSURES):
        assert written.count(enclosure) == text.count(enclosure)
