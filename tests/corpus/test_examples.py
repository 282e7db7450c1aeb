import gzip
import json

import pytest

from crosshead.corpus.examples import Article, Pair, Part, read_examples, read_pairs
from crosshead.errors import InputError

GUIDE = "# Guide\n\nAbout it.\n\n## Set *up*\n\nRun it.\n\n```\ncode\n```\n\nThen wait.\n\n## End\n"


def test_both_shapes_of_record(tmp_path):
    sections = [{"heading": "", "level": 1, "text": "Lead"}, {"heading": "One", "text": "Body"}]
    records = [
        {"id": "d", "title": "Doc", "sections": sections},
        {"id": 7, "text": "a", "titles": ["A", "B"]},
        {"text": "b", "title": "C"},
        {"text": "c"},
    ]
    path = tmp_path / "data.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    article = Article("d", "Doc", (Part("", 1, "Lead"), Part("One", 2, "Body")))
    assert next(read_examples(path)) == article
    assert list(read_pairs(path)) == [
        Pair("d#1", "Body", ("One",)),
        Pair("7", "a", ("A", "B")),
        Pair("data.jsonl:3", "b", ("C",)),
        Pair("data.jsonl:4", "c", ()),
    ]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"titles": ["A"]}, 'no "text"'),
        ({"text": "a", "titles": [1]}, '"titles" must be a string'),
        ({"sections": "a"}, '"sections" must be a list'),
        ({"sections": [{"heading": "A"}]}, "section 1 must be an object with"),
        ({"sections": [{"heading": 1, "text": "a"}]}, '"heading" must be a string'),
        ({"sections": [{"level": "two", "text": "a"}]}, '"level" must be a whole number'),
    ],
)
def test_a_wrong_field_is_named_with_its_line(tmp_path, record, cause):
    path = tmp_path / "data.jsonl"
    path.write_text('{"text": "fine"}\n' + json.dumps(record))
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        list(read_examples(path))


def test_a_folder_of_documents_goes_on_past_a_bad_file(tmp_path, caplog):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/guide.md").write_text(GUIDE)
    (tmp_path / "bad.md").write_bytes(b"\0\1\2")
    (tmp_path / "note.md").write_text("# Only heading\n\nIts text.\n")
    parts = (Part("", 1, "About it."), Part("Set up", 2, "Run it.\n\nThen wait."))
    note, guide = read_examples(tmp_path)
    assert guide == Article("sub/guide.md", "Guide", parts)
    assert note.parts == (Part("Only heading", 1, "Its text."),)
    assert "bad.md" in caplog.text
    assert [pair.titles for pair in read_pairs(tmp_path / "sub/guide.md")] == [("Set up",)]


@pytest.mark.parametrize(
    ("texts", "titles"),
    [
        ("train.article.txt", "train.title.txt.gz"),
        ("valid.article.filter.txt", "valid.title.filter.txt"),
        ("dev.src", "dev.tgt"),
        ("input.txt", "task1_ref0.txt"),
    ],
)
def test_parallel_files_find_each_other(tmp_path, texts, titles):
    (tmp_path / texts).write_bytes(b"first text\r\nsecond text\r\n\r\n")
    content = b"first\nsecond"
    (tmp_path / titles).write_bytes(gzip.compress(content) if titles.endswith("gz") else content)
    for path in (tmp_path, tmp_path / texts):
        found = [(pair.text, pair.titles) for pair in read_pairs(path)]
        assert found == [("first text", ("first",)), ("second text", ("second",))]


def test_parallel_files_of_different_lengths_give_both_counts(tmp_path):
    (tmp_path / "a.src").write_text("1\n2\n3\n4\n")
    (tmp_path / "a.tgt").write_text("1\n2\n")
    with pytest.raises(InputError, match=r"has 4 lines, but .*a\.tgt has 2"):
        list(read_pairs(tmp_path / "a.src"))


def test_a_missing_path_and_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        list(read_pairs(tmp_path / "gone.jsonl"))
    with pytest.raises(InputError, match="holds no documents"):
        list(read_pairs(tmp_path))
