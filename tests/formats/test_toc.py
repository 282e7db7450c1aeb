import pytest
from hypothesis import given
from support.typed import ESSAY, cut_at, markdown_texts

from crosshead import formats
from crosshead.errors import InputError
from crosshead.formats.toc import anchors
from crosshead.outlining.result import authors_outline


def with_toc(text):
    return authors_outline(formats.read_text(text, "markdown")).to_bytes(toc=True).decode()


def table(*entries):
    return "\n".join(["<!-- toc -->", "", *entries, "", "<!-- tocstop -->"])


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        (["What's new in v2.0?"], ["whats-new-in-v20"]),
        (["C++ & Rust", "snake_case — a-b"], ["c--rust", "snake_case--a-b"]),
        (
            ["Über Größe", "Привет мир", "日本語", "हिन्दी"],
            ["über-größe", "привет-мир", "日本語", "हिन्दी"],
        ),
        (["🐝 Bees"], ["-bees"]),
        (["Use", "use", "Use 1", "Use"], ["use", "use-1", "use-1-1", "use-2"]),
    ],
)
def test_anchors_are_those_of_github(headings, expected):
    assert list(anchors(headings)) == expected


def test_the_table_goes_above_the_first_heading_that_it_lists():
    body = "## Use\n\n> ## Use\n\n#### The `[x]` *flag*\n\n```\n## Use\n```\n\n## Use\n"
    entries = table("- [Use](#use-1)", r"  - [The \[x\] flag](#the-x-flag)", "- [Use](#use-3)")
    assert with_toc(f"# Use\n\nLead.\n{body}") == f"# Use\n\nLead.\n\n{entries}\n\n{body}"


@pytest.mark.parametrize("old", ["<!-- toc -->", table("- [Old](#old)"), "* [Old](#old)"])
def test_an_old_table_is_refreshed_where_it_stands(old):
    page = "# Title\n\n## Contents\n\n{}\n\nLead.\n\n## New\n"
    assert with_toc(page.format(old)) == page.format(table("- [New](#new)"))


def test_markers_in_a_code_block_are_left_alone():
    code = f"```\n{table()}\n```\n\n"
    assert with_toc(f"{code}## A\n") == f"{code}{table('- [A](#a)')}\n\n## A\n"


def test_new_headings_are_listed_in_the_encoding_of_the_file():
    document = formats.read(ESSAY.replace("\n", "\r\n").encode("utf-16"), "a.md")
    written = cut_at(document, [0], "Café").to_bytes(toc=True).decode("utf-16")
    assert written == f"{table('- [Café](#café)')}\n\n## Café\n\n{ESSAY}".replace("\n", "\r\n")


@given(markdown_texts())
def test_a_second_run_changes_nothing_and_finds_the_same_blocks(text):
    once = with_toc(text)
    assert with_toc(once) == once
    before, after = (formats.read_text(page, "markdown").blocks for page in (text, once))
    assert [block.text for block in after] == [block.text for block in before]


def test_other_formats_are_refused():
    with pytest.raises(InputError, match="--format markdown"):
        authors_outline(formats.read_text("<p>Text.</p>", "html")).to_bytes(toc=True)
