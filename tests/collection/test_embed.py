import gzip
import io
import json
import os
from pathlib import Path

import numpy as np
import pytest
from support.tickets import HANDBOOK, TEXTS, TOPICS, json_rows, write_records

from crosshead.collection import runners
from crosshead.collection.passages import Passage
from crosshead.collection.vectors import embed_to_file

BODIES = [" ".join(texts) for texts in TOPICS.values()]


@pytest.mark.parametrize("space", ["role", "topic"])
def test_a_unit_row_for_each_record_in_order(run, model, space, monkeypatch):
    monkeypatch.setattr(runners, "BATCH_ITEMS", 2)
    texts = [*TEXTS[:3], "", TEXTS[7]]
    write_records(Path("in.jsonl"), texts)
    assert run("embed", "in.jsonl", "-o", "out.npy", "--space", space).status == 0
    vectors = np.load("out.npy")
    assert vectors.dtype == np.float32
    np.testing.assert_array_equal(vectors, model.embed(texts, space))
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)


def test_documents_go_by_section_and_files_in_the_order_given(run, model):
    Path("b.md").write_text(HANDBOOK)
    Path("a.csv").write_bytes("Id;Text\r\n007;Café au lait\r\n\r\n8;\r\n".encode("utf-16"))
    sections = [{"heading": "", "level": 2, "text": text} for text in TEXTS[:2]]
    Path("c.jsonl.gz").write_bytes(gzip.compress(json.dumps({"sections": sections}).encode()))
    assert run("embed", "b.md", "a.csv", "c.jsonl.gz", "-o", "out.npy").status == 0
    expected = model.embed([*BODIES, "Café au lait", "", *TEXTS[:2]])
    np.testing.assert_array_equal(np.load("out.npy"), expected)


def test_a_text_without_headings_has_the_sections_of_its_outline(run, model):
    text = "\n\n".join(BODIES)
    rows = json_rows(run("embed", "-o", "-", stdin=text).text)
    assert [row["heading"] for row in rows] == [s.heading for s in model.outline(text).sections]
    assert " ".join(row["text"] for row in rows).split() == text.split()


def test_json_lines_keep_each_record_and_give_its_exact_vector(run, model):
    record = {"id": "007", "tags": [1, "a"], "text": TEXTS[0]}
    (row,) = json_rows(run("embed", "-o", "-", stdin=json.dumps(record)).text)
    np.testing.assert_array_equal(np.float32(row.pop("embedding")), model.embed(TEXTS[0])[0])
    assert row == record


def test_lines(run, model):
    assert run("embed", "--lines", "-o", "out.npy", stdin="one\r\n\r\ntwo\r\n").status == 0
    np.testing.assert_array_equal(np.load("out.npy"), model.embed(["one", "", "two"]))


def test_no_records_give_an_array_of_the_right_width(run, model):
    Path("in.jsonl").touch()
    assert run("embed", "in.jsonl", "-o", "out.npy").status == 0
    assert np.load("out.npy").shape == (0, model.embed("a").shape[1])


def test_an_array_can_go_into_a_pipe(run):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        assert run("embed", "--lines", "-o", "pipe", stdin="one\ntwo\n").status == 0
        assert len(np.load(io.BytesIO(pipe.read()))) == 2


@pytest.mark.parametrize(
    ("lines", "output", "message"),
    [
        ('{"text": "a"}\n{"text": \n', "out.npy", "in.jsonl, line 2: is not JSON"),
        ('{"body": "a"}\n', "out.npy", "--column"),
        ('{"text": "a", "embedding": [1]}\n', "out.jsonl", 'already has a field "embedding"'),
        ('{"text": "a"}\n', "in.jsonl", "is an input"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_output_alone(run, lines, output, message):
    Path(output).write_text("earlier")
    Path("in.jsonl").write_text(lines)
    before = {path: path.read_text() for path in Path().iterdir()}
    result = run("embed", "in.jsonl", "-o", output)
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert message in result.err
    assert {path: path.read_text() for path in Path().iterdir()} == before


def test_input_is_read_no_further_ahead_than_one_batch(monkeypatch):
    monkeypatch.setattr(runners, "BATCH_ITEMS", 3)
    written, ahead = [0], []

    def inputs():
        for number in range(12):
            ahead.append(number - written[-1])
            yield Passage("-", number, "word")

    with runners.open_runner(None, 1, None) as runner:
        embed_to_file(inputs(), Path("out.npy"), "topic", runner, lambda n, _: written.append(n))
    assert (max(ahead), written[-1]) == (2, 12)
