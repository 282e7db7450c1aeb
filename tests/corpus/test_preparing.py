import json
from collections import Counter

import pytest
from support.dumps import dump, multistream, page, towns

from crosshead.corpus.examples import read_examples, read_pairs
from crosshead.corpus.folder import SPLITS
from crosshead.corpus.preparing import split_of
from crosshead.corpus.statistics import TitleCounter
from crosshead.errors import InputError


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def wiki(tmp_path):
    path = tmp_path / "wiki.xml.bz2"
    path.write_bytes(multistream(towns(60), 10))
    return path


def all_pairs(folder):
    return [pair for split in SPLITS for pair in read_pairs(folder, split)]


def test_the_split_is_80_10_10_and_never_changes():
    counts = Counter(split_of(f"Article {n}") for n in range(10_000))
    assert [counts[split] / 100 for split in SPLITS] == pytest.approx([80, 10, 10], abs=1)
    # SHA-256 of "abc" begins ba7816bf8f01cfea, which leaves 74 when divided by 100.
    assert [split_of("abc", (n, 1, 99 - n)) for n in (75, 74, 73)] == list(SPLITS)


@pytest.mark.parametrize("held", [2, 100])
def test_statistics_worked_by_hand(held):
    counter = TitleCounter(held)
    for title in ["History", "Early life", "History", "Plot", "History", "Plot", "A b c", "Cast"]:
        counter.add(title)
    found = counter.statistics({"train": 8}, Counter())
    counter.close()
    assert (found.distinct_titles, found.unique_titles) == (62.5, 37.5)
    assert (found.most_common_title, found.most_common_share) == ("History", 37.5)
    assert found.words_per_title == 11 / 8


def test_a_dump_comes_back_as_whole_articles_each_in_one_split(run, wiki, out):
    result = run("prepare", "wiki.xml.bz2", "-o", "out")
    assert (result.status, result.err) == (0, "")
    assert "Most common title 50.00% History" in " ".join(result.text.split())
    articles = list(read_examples(wiki))
    for split in SPLITS:
        expected = [article for article in articles if split_of(article.id) == split]
        assert list(read_examples(out, split)) == expected != []
    first = json.loads((out / "train.jsonl").read_text().splitlines()[0])
    assert first["titles"] == ["History"]


def test_short_titles_are_dropped_and_empty_splits_named(run, out):
    xml = dump([page("Letters", "== A ==\nOne letter.\n== Ab ==\nTwo letters.")])
    result = run("prepare", "-", "-o", "out", "--json", stdin=xml.encode())
    assert [pair.titles for pair in all_pairs(out)] == [("Ab",)]
    assert json.loads(result.text)["dropped"] == {"titles under 2 characters": 1}
    assert result.err.count("split is empty") == 2


def test_a_cut_off_dump_fails_and_keeps_what_was_read(run, wiki, out):
    wiki.write_bytes(wiki.read_bytes()[:-200])
    result = run("prepare", "wiki.xml.bz2", "-o", "out")
    assert result.status == 1
    assert "wiki.xml.bz2: is cut off" in result.err
    assert len(all_pairs(out)) == 100
    assert json.loads((out / "corpus.json").read_text())["complete"] is False


def test_any_column_can_be_the_target(run, tmp_path, out):
    (tmp_path / "reviews.csv").write_text("Body;Stars\nGreat;5\nAwful;1\nUnrated;\n")
    call = ("prepare", "reviews.csv", "-o", "out", "--column", "body")
    for wrong in [(), ("--target", "rating")]:
        result = run(*call, *wrong)
        assert result.status == 1
        assert '"Body", "Stars"' in result.err
        assert not out.exists()
    assert run(*call, "--target", "stars").status == 0
    assert {p.text: p.titles for p in all_pairs(out)} == {"Great": ("5",), "Awful": ("1",)}


def test_gigaword_and_duc_keep_their_own_splits(run, tmp_path, out):
    files = {
        "train/train.article.txt": "a text\nanother\n",
        "train/train.title.txt": "aa\nbb\n",
        "train/valid.article.filter.txt": "a third\n",
        "train/valid.title.filter.txt": "cc\n",
        "Giga/input.txt": "a test\nUNK\n",
        "Giga/task1_ref0.txt": "dd\n.\n",
        "DUC2004/input.txt": "a story\n",
        **{f"DUC2004/task1_ref{n}.txt": f"reference {n}\n" for n in range(4)},
    }
    for name, content in files.items():
        path = tmp_path / "sumdata" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    sizes = json.loads(run("prepare", "sumdata", "-o", "out", "--json").text)["sizes"]
    assert sizes == {"train": 2, "valid": 1, "test": 2, "duc2004": 1}
    assert [len(pair.titles) for pair in read_pairs(out / "duc2004.jsonl")] == [4]
    assert [pair.text for pair in read_pairs(tmp_path / "sumdata", "test")] == ["a test", "UNK"]

    run("prepare", "sumdata/Giga", "-o", "out")
    assert not (out / "duc2004.jsonl").exists()


def test_titles_can_be_named_and_shares_chosen(run, tmp_path, out):
    (tmp_path / "a.txt").write_text("one\ntwo\n")
    (tmp_path / "b.txt").write_text("first\nsecond\n")
    result = run("prepare", "a.txt", "--titles", "b.txt", "--split", "0/100/0", "-o", "out")
    assert (result.status, result.err) == (0, "")
    assert [pair.titles for pair in read_pairs(out, "valid")] == [("first",), ("second",)]
    assert run("prepare", "a.txt", "--split", "50/10/10", "-o", "out").status == 2


def test_other_files_and_an_earlier_result_survive_a_refusal(run, wiki, tmp_path, out):
    assert "already holds other files" in run("prepare", "wiki.xml.bz2", "-o", ".").err
    run("prepare", "wiki.xml.bz2", "-o", "out")
    before = {path: path.read_bytes() for path in out.iterdir()}
    (tmp_path / "bad.jsonl").write_text('{"text": "a", "title": "Fine"}\n{')
    assert "line 2" in run("prepare", "bad.jsonl", "-o", "out").err
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_a_newer_folder_is_refused_by_name(run, wiki, out):
    run("prepare", "wiki.xml.bz2", "-o", "out")
    (out / "corpus.json").write_text('{"format_version": 99}')
    for path in (out, out / "train.jsonl"):
        with pytest.raises(InputError, match="format_version 99"):
            list(read_pairs(path))
