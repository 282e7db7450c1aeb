"""Each format through `crosshead outline`, with the bundled model."""

import json
import textwrap
from itertools import pairwise

import pytest
from support import word
from support.pdfs import pdf
from support.splicing import texts
from support.typed import BEES, DATABASES, PARAGRAPHS, VOLCANOES, WALL

from crosshead import formats

WRITTEN_BACK = {
    "a.docx": word.docx(*map(word.paragraph, PARAGRAPHS)),
    "a.html": "".join(["<main>\n", *(f"<p>{text}\n" for text in PARAGRAPHS)]).encode("utf-16"),
    "a.wiki": "\r\n\r\n".join(["{{Infobox}}", *PARAGRAPHS]).encode(),
}


def captions(cues, seconds_each):
    def clock(index):
        return "00:{:02}:{:02},000".format(*divmod(index * seconds_each, 60))

    lines = textwrap.wrap(WALL, 45)[:cues]
    return "".join(f"{clock(i)} --> {clock(i + 1)}\n{line}\n\n" for i, line in enumerate(lines))


@pytest.mark.parametrize("name", WRITTEN_BACK)
def test_a_file_gets_headings_and_a_second_run_adds_nothing(run, tmp_path, name):
    path = tmp_path / name
    path.write_bytes(WRITTEN_BACK[name])
    assert run("outline", path, "--in-place", "--sections", 3).status == 0
    assert sum(block.kind == "heading" for block in formats.read_path(path).blocks) >= 2
    assert [text for text in texts(formats.read_path(path)) if text in PARAGRAPHS] == PARAGRAPHS
    once = run("outline", "--from", path.suffix[1:], stdin=WRITTEN_BACK[name]).out
    assert once != WRITTEN_BACK[name]
    assert run("outline", "--from", path.suffix[1:], stdin=once).out == once


@pytest.mark.parametrize(("cues", "seconds_each"), [(3, 10), (9, 5), (15, 2), (12, 3), (40, 4)])
def test_youtube_gets_three_chapters_where_the_recording_allows(run, cues, seconds_each):
    result = run("outline", stdin=captions(cues, seconds_each))
    times = [int(line[:2]) * 60 + int(line[3:5]) for line in result.text.splitlines()]
    assert (result.status, result.err, times[0]) == (0, "", 0)
    assert len(times) >= 3
    assert all(b - a >= 10 for a, b in pairwise([*times, cues * seconds_each]))


def test_a_short_recording_gets_a_notice(run):
    result = run("outline", stdin=captions(5, 4))
    assert (result.status, result.text[:6]) == (0, "00:00 ")
    assert "20 s is too short" in result.err


def test_a_pdfs_sections_have_pages(run):
    pages = [
        [line for text in topic for line in (*textwrap.wrap(text, 90), "")]
        for topic in (BEES, DATABASES, VOLCANOES)
    ]
    data = pdf(*pages, head="Field notes", foot="{}")
    sections = json.loads(run("outline", "--format", "json", "--sections", 3, stdin=data).text)
    source = formats.read(data).source
    turns = [source.index(topic[0]) for topic in (BEES, DATABASES, VOLCANOES)]
    assert len(sections["sections"]) == 3
    for section in sections["sections"]:
        assert section["page"] == sum(turn <= section["start"] for turn in turns)
    assert "Field notes" not in run("outline", stdin=data).text
