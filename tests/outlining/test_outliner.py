"""Where the bundled model's new sections go, and what they are called."""

import textwrap
from itertools import pairwise

import pytest
from support.typed import PARAGRAPHS, WALL

from crosshead import formats
from crosshead.outlining.casing import apply_case, case_of
from crosshead.outlining.cuts import cut_points
from crosshead.outlining.stretches import long_stretches

BODY = "\n\n".join(PARAGRAPHS)


def new(outline):
    return [section for section in outline.sections if section.generated]


@pytest.mark.parametrize("separator", ["\n\n", " ", " 🦉\r\n\r\n"])
@pytest.mark.parametrize("count", [1, 2, 5])
def test_sections_tile_the_text(model, separator, count):
    text = separator.join(PARAGRAPHS)
    outline = model.outline(text, sections=count)
    sections = outline.sections
    assert (len(sections), sections[0].start, sections[-1].end) == (count, 0, len(text))
    assert all(one.end == other.start for one, other in pairwise(sections))
    assert {section.start for section in sections[1:]} <= set(cut_points(outline.document))
    assert len({section.heading.lower() for section in sections} - {""}) == count
    assert outline.title


def test_a_short_text_on_one_topic_gets_one_section(model):
    assert [len(model.outline(paragraph).sections) for paragraph in PARAGRAPHS[:4]] == [1] * 4


def test_more_detail_gives_more_sections(model):
    text = "\n\n".join(f"{p}\n\n{p}" for p in PARAGRAPHS)
    low, normal, high = (model.outline(text, detail=d).sections for d in ("low", "normal", "high"))
    assert len(low) <= len(normal) <= len(high)
    assert len(low) < len(high)


def test_new_headings_sit_beneath_the_authors_and_follow_their_case(model):
    text = (
        f"# Field Notes\n\nA word first.\n\n## The First Part\n\n{BODY}\n\n## Last Words\n\nEnd.\n"
    )
    outline = model.outline(text, sections=6)
    assert [s.heading for s in outline.sections if not s.generated] == [
        "Field Notes",
        "The First Part",
        "Last Words",
    ]
    assert [section.level for section in new(outline)] == [3, 3, 3]
    assert all(section.heading.split()[-1][0].isupper() for section in new(outline))
    assert outline.title == "Field Notes"


def test_the_same_text_again_and_again_still_gets_different_headings(model):
    outline = model.outline("\n\n".join([PARAGRAPHS[0]] * 20), sections=20)
    assert len({section.heading.lower() for section in outline.sections}) == 20


def test_no_stretch_is_left_too_long(model):
    written = model.outline("\n\n".join([PARAGRAPHS[0]] * 60)).render()
    assert not list(long_stretches(formats.read_text(written)))


@pytest.mark.parametrize("turn", ["Ann: {}\n\nBo: Go on.", "Yeah, mm-hmm. {}"])
def test_a_conversation_may_run_three_times_as_long(turn):
    def stretches(text, count):
        return len(list(long_stretches(formats.read_text("\n\n".join([text] * count)))))

    said = turn.format(PARAGRAPHS[0])
    assert (stretches(PARAGRAPHS[0], 30), stretches(said, 30), stretches(said, 60)) == (1, 0, 1)


def test_a_transcript_without_blank_lines_passes_the_check_once_outlined(model):
    written = model.outline("\n".join([f"Ann: {PARAGRAPHS[0]}\nBo: Go on."] * 60)).render()
    assert not list(long_stretches(formats.read_text(written)))
    assert model.outline(written).render() == written


def test_speakers_names_do_not_move_the_cuts(model):
    def turns_cut(turns):
        text = "\n\n".join(turns)
        return [text[:cut].count("\n\n") for cut in model.divisions(text, [4])[0]]

    turns = [turn for paragraph in PARAGRAPHS for turn in (paragraph, "Okay.", "I see. Go on.")]
    named = [f"{('Project Manager', 'Ann')[n % 2]}: {turn}" for n, turn in enumerate(turns)]
    assert turns_cut(named) == turns_cut(turns)


@pytest.mark.parametrize(("opening", "top"), [("", 2), ("# Notes\n\n", 2), ("## Notes\n\n", 3)])
def test_a_long_text_gets_two_levels_and_skips_none(model, opening, top):
    text = opening + "\n\n".join(p for p in PARAGRAPHS for _ in range(4500 // len(BODY.split())))
    outline = model.outline(text, sections=12)
    levels = [section.level for section in new(outline)]
    assert (levels[0], set(levels)) == (top, {top, top + 1})

    fewer = model.outline(text, cuts=[s.start for s in outline.sections[1:-1]])
    assert [section.level for section in new(fewer)] == levels[:-1]


def test_a_short_text_gets_one_level(model):
    assert {section.level for section in model.outline(BODY, sections=5).sections} == {2}


@pytest.mark.parametrize("separator", ["\n\n", " "])
@pytest.mark.parametrize("byline", ["", "\nBy Sam Roe", "\n\nBy Sam Roe\n\nMarch 3, 2024"])
def test_the_first_heading_goes_below_a_title_line(model, separator, byline):
    outline = model.outline(f"Notes from the Field{byline}\n\n{separator.join(PARAGRAPHS)}")
    written = outline.render()
    assert outline.title == "Notes from the Field"
    assert written.startswith(f"Notes from the Field{byline}\n\n## ")
    assert model.outline(written).render() == written


@pytest.mark.parametrize("wall", [WALL, textwrap.fill(WALL, 72), "\n".join(PARAGRAPHS)])
def test_a_title_directly_above_a_wall_stays_above_the_first_heading(model, wall):
    outline = model.outline(f"Notes from the Field\n{wall}\n")
    written = outline.render()
    assert outline.title == "Notes from the Field"
    assert written.startswith("Notes from the Field\n\n## ")
    assert len(outline.sections) > 1
    assert model.outline(written).render() == written


@pytest.mark.parametrize("line", ["Dear Sam", "It began well.", "Ladies and gentlemen,", "so then"])
def test_a_greeting_or_a_sentence_is_no_title_line(model, line):
    assert model.outline(f"{line}\n\n{BODY}", sections=2).render().startswith("## ")


def test_a_count_that_cannot_be_met_gets_a_notice(model):
    outline = model.outline(f"{PARAGRAPHS[0]}\n\n{PARAGRAPHS[1]}", sections=9)
    assert len(outline.sections) == 2
    assert "not 9" in outline.notices[0]


def test_given_cuts_and_kept_headings_are_used(model):
    two, three = model.divisions(BODY, [2, 3])
    assert set(two) < set(three)
    sections = model.outline(BODY, cuts=three, keep={three[0]: "Mine"}).sections
    assert [section.start for section in sections] == [0, *three]
    assert sections[1].heading == "Mine"


@pytest.mark.parametrize("text", ["", "\n\n", "```\nx = 1\n```\n", "1 2 3\n\n4 5 6\n"])
def test_a_text_with_nothing_to_name_is_unchanged(model, text):
    outline = model.outline(text)
    assert (outline.render(), outline.title) == (text, "")


@pytest.mark.parametrize(
    ("headings", "case"),
    [
        (["Getting Started", "Use of the API"], "title"),
        (["Getting started", "Using Docker", "Known limits"], "sentence"),
        (["GETTING STARTED", "LIMITS"], "upper"),
        (["getting started", "known limits"], "lower"),
        (["FAQ", "Limits"], "sentence"),
    ],
)
def test_the_case_of_existing_headings(headings, case):
    assert case_of(headings) == case


def test_a_name_in_a_heading_does_not_make_it_title_case():
    assert case_of(["Deploying on Kubernetes"], ["We deploy on Kubernetes."]) == "sentence"
    assert case_of(["Deploying on Servers"], ["Servers cost less than big servers."]) == "title"


def test_title_case_keeps_names_as_they_are():
    heading = "iOS builds of the node_modules cache for PostgreSQL and mri scans"
    cased = "iOS Builds of the node_modules Cache for PostgreSQL and Mri Scans"
    assert apply_case(heading, "title") == cased
