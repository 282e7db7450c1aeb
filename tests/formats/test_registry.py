import pytest
from support.typed import ESSAY

from crosshead import formats
from crosshead.errors import CrossheadError, InputError
from crosshead.formats.base import MAX_FILE_BYTES

SRT = "1\n00:00:01,000 --> 00:00:04,000\nHello there.\n\n2\n00:00:05,000 --> 00:00:08,000\nBye.\n"
WIKI = "'''Bees''' are [[insect]]s.<ref>A book</ref>\n"


@pytest.mark.parametrize(
    ("name", "text", "format"),
    [
        ("A.MD", ESSAY, "markdown"),
        ("notes", ESSAY, "text"),
        ("-", "<!-- x -->\n<!DOCTYPE html><p>Hello", "html"),
        ("-", "<p>Hello</p>\n<p>again</p>\n", "html"),
        ("-", '<p align="center">logo</p>\n\n## Usage\n\n<br>', "text"),
        ("a.txt", SRT, "srt"),
        ("a.txt", WIKI, "wikitext"),
        ("a.md", WIKI, "markdown"),
        ("a.txt", "See [[another note]] for more.\n", "text"),
    ],
    ids=lambda value: value[:12],
)
def test_the_format_is_found_from_name_and_content(name, text, format):
    assert formats.read(text.encode(), name).format == format


def test_a_named_format_overrides_both():
    assert formats.read(SRT.encode(), "a.srt", "MD").format == "markdown"
    with pytest.raises(CrossheadError, match="unknown format 'tex'"):
        formats.read(b"", "a", "tex")


def test_a_table_is_sent_to_the_title_command():
    with pytest.raises(InputError, match="crosshead title"):
        formats.read(b"id,text\n1,hello\n", "a.csv")


def test_offsets_count_in_the_string_that_was_given():
    text = "\ufeff# Bees 🐝\r\n\r\nThey sting."
    blocks = formats.read_text(text).blocks
    assert [text[block.start : block.end] for block in blocks] == ["# Bees 🐝", "They sting."]


def test_a_missing_or_huge_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"none\.md: cannot be read: No such file"):
        formats.read_path(tmp_path / "none.md")
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match=r"huge\.pdf: is over the limit"):
        formats.read_path(tmp_path / "huge.pdf")


def test_a_folder_gives_its_documents_in_order(tmp_path):
    wanted = ["a.TXT", "b/c.md", "talk.json", "z.docx"]
    others = [".git/x.md", "node_modules/x.md", "~$z.docx", "p.png", "requirements.txt", "p.json"]
    for name in wanted + others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text('{"segments": [{"start": 0}]}' if "talk" in name else "{}")
    (tmp_path / "b/loop").symlink_to(tmp_path)
    found = formats.find_documents([tmp_path, tmp_path / "p.png"])
    assert [path.relative_to(tmp_path).as_posix() for path in found] == [*wanted, "p.png"]
