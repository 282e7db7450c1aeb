import math
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.tickets import HANDBOOK, TEXTS, json_rows, write_records

from crosshead.collection.bm25 import Bm25, count_terms
from crosshead.collection.index import windows


@pytest.fixture
def search(run):
    Path("docs").mkdir()
    Path("docs/handbook.md").write_text(HANDBOOK)

    def search(*arguments):
        result = run("search", *arguments, "--json")
        assert result.status == 0, result.err
        return json_rows(result.text)

    return search


def place(hit):
    return hit["source"], hit["line"], hit["heading"]


def test_finds_a_section_by_meaning_alone(search, run):
    assert place(search("growing cucumbers", "docs")[0]) == ("docs/handbook.md", 5, "Garden")
    assert run("search", "growing cucumbers", "docs").text.startswith("docs/handbook.md:5: Garden")


def test_finds_a_rare_word_at_the_end_of_a_long_section(search):
    Path("docs/log.md").write_text(f"# Log\n\n## Misc\n\n{' '.join(TEXTS)} It gave XK4471.\n")
    hits = search("xk4471", "docs")
    assert place(hits[0]) == ("docs/log.md", 3, "Misc")
    assert "XK4471" in hits[0]["excerpt"]
    assert "Log" not in [hit["heading"] for hit in hits]


@pytest.mark.parametrize(("end", "encoding"), [("\r\n", "utf-16"), ("\r", "utf-8-sig")])
def test_lines_are_the_files_own(search, end, encoding):
    text = "---\nauthor: 🌱\n---\n" + HANDBOOK
    Path("saved.md").write_bytes(text.replace("\n", end).encode(encoding))
    assert sorted(hit["line"] for hit in search("soil", "saved.md")) == [4, 8, 12]


def test_records_web_pages_and_captions(search):
    write_records(Path("tickets.jsonl"))
    Path("page.html").write_text(
        "<html><body>\n<h2>Tea</h2><p>Steep the leaves.</p>\n<h2>Bikes</h2><p>Oil the chain.</p>"
    )
    Path("talk.srt").write_text("1\n00:00:01,000 --> 00:00:04,000\nToday we tune a violin.\n")
    files = ("tickets.jsonl", "page.html", "talk.srt", "-n", 1)
    assert [place(hit) for hit in search("Saturn", *files)] == [("tickets.jsonl", 14, "")]
    assert place(search("bicycle", *files)[0]) == ("page.html", 3, "Bikes")
    assert "start_time" in search("violin", *files)[0]


@pytest.mark.parametrize("space", ["role", "topic"])
def test_like_a_file_or_one_of_its_sections(search, space):
    Path("docs/copy.md").write_text(HANDBOOK)
    hits = search("--like", "docs/handbook.md:7", "docs", "--space", space)
    assert place(hits[0]) == ("docs/copy.md", 5, "Garden")
    assert hits[0]["score"] == pytest.approx(1, abs=1e-3)
    assert len(hits) == 5
    whole = search("--like", "docs/handbook.md", "docs", "--space", space)
    assert {hit["source"] for hit in whole} == {"docs/copy.md"}


def test_a_change_is_seen_even_with_the_same_size_and_time(search):
    file = Path("docs/handbook.md")
    before = file.stat()
    search("soil", "docs")
    file.write_text(HANDBOOK.replace("Garden", "Plants"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert search("soil", "docs")[0]["heading"] == "Plants"


def test_results_do_not_depend_on_what_the_cache_holds(search):
    search("soil", write_records(Path("other.jsonl")))
    first = search("soil", "docs")
    assert first == search("soil", "docs", "docs/handbook.md")
    assert first == search("soil", "docs", "--no-cache")


def test_a_bad_file_is_named_and_stops_no_other(search, run):
    Path("docs/broken.docx").write_bytes(b"PK\x03\x04")
    result = run("search", "soil", "docs", "missing.md")
    assert (result.status, result.err.count("\n")) == (1, 2)
    assert "broken.docx" in result.err
    assert "Garden" in result.text


def test_wrong_calls(search, run):
    Path("empty.md").touch()
    assert search("soil", "empty.md") == []
    assert run("search").status == 2
    assert "query is empty" in run("search", " ", "docs").err
    assert "no text to compare" in run("search", "--like", "empty.md", "docs").err


def test_bm25_against_a_case_worked_out():
    bm25 = Bm25([count_terms(text) for text in ("cats cat dog", "dog", "")])
    cat, dog = math.log(1 + 2.5 / 1.5), math.log(1 + 1.5 / 2.5)
    long, short = (1.2 * (0.25 + 0.75 * length / (4 / 3)) for length in (3, 1))
    expected = [cat * 2 / (2 + long) + dog / (1 + long), dog / (1 + short), 0]
    assert bm25.scores("Cat, dog?") * (cat + dog) == pytest.approx(expected)


@given(st.text("ab \n語", max_size=300), st.integers(5, 60))
def test_windows_lose_nothing(text, width):
    pieces = windows(text, width)
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert max(map(len, pieces)) <= width + 32
