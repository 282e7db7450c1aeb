import datetime
import decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.tickets import HANDBOOK, TEXTS, json_rows, write_records

from crosshead.collection import parquet

TABLE = pa.table(
    {
        "id": pa.array([7, None, 9], pa.int16()),
        "text": [TEXTS[0], None, TEXTS[12]],
        "when": [datetime.datetime(2020, 1, day) for day in (1, 2, 3)],
        "price": [decimal.Decimal("1.10")] * 3,
        "blob": [b"\xff", b"", None],
        "title": pa.nulls(3),
    }
)


@pytest.fixture(autouse=True)
def table(monkeypatch):
    monkeypatch.setattr(parquet, "_ROWS", 2)
    pq.write_table(TABLE, "in.parquet", row_group_size=1)


def test_title_keeps_every_other_column_and_its_type(run, model):
    assert run("title", "in.parquet", "-o", "out.parquet").status == 0
    out = pq.read_table("out.parquet")
    assert out.drop("title").equals(TABLE.drop("title"))
    assert out["title"].to_pylist() == model.title([TEXTS[0], "", TEXTS[12]])


def test_parquet_in_and_json_lines_out(run):
    row = json_rows(run("title", "in.parquet").text)[0]
    assert (row["id"], row["when"], row["blob"]) == (7, "2020-01-01 00:00:00", "/w==")


def test_a_table_in_and_parquet_out(run):
    Path("in.csv").write_text(f"id;text\n007;{TEXTS[0]}\n")
    assert run("title", "in.csv", "-o", "out.parquet").status == 0
    assert pq.read_table("out.parquet").drop("title").to_pylist() == [
        {"id": "007", "text": TEXTS[0]}
    ]


def test_embed_writes_float32(run, model):
    assert run("embed", "in.parquet", "-o", "out.parquet").status == 0
    out = pq.read_table("out.parquet")
    assert out.drop("embedding").equals(TABLE)
    vectors = np.stack(out["embedding"].to_numpy())
    np.testing.assert_array_equal(vectors, model.embed([TEXTS[0], "", TEXTS[12]]), strict=True)


def test_a_field_may_first_appear_in_a_late_row(run):
    Path("in.jsonl").write_text(
        '{"text": "", "n": 1}\n' * 2 + '{"text": "", "n": 0.5, "late": "a"}'
    )
    assert run("title", "in.jsonl", "-o", "out.parquet").status == 0
    out = pq.read_table("out.parquet").to_pydict()
    assert (out["n"], out["late"]) == ([1, 1, 0.5], [None, None, "a"])


@pytest.mark.parametrize("format", ["json", "chunks"])
def test_a_records_outline_is_that_of_a_file_with_its_text(run, format):
    Path("0").write_text(HANDBOOK)
    write_records(Path("in.jsonl"), [HANDBOOK])
    expected = run("outline", "0", "--format", format).text
    assert run("outline", "in.jsonl", "--format", format).text == expected
    for source in ("0", "in.jsonl"):
        assert run("outline", source, "--format", format, "-o", "out.parquet").status == 0
        assert pq.read_table("out.parquet").to_pylist() == json_rows(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("title", "mixed.jsonl"), 'the values of "n" differ in type'),
        (("title", "cut.parquet"), "cut.parquet: cannot be read as Parquet"),
        (("title", "missing.parquet"), "missing.parquet: cannot be read"),
        (("title", "a.md"), "Parquet holds records"),
        (("outline", "a.md"), "add --format json"),
        (("outline", "in.parquet", "--format", "markdown"), "--format json or chunks"),
    ],
)
def test_what_parquet_cannot_do_gets_one_line(run, arguments, message):
    Path("mixed.jsonl").write_text('{"text": "", "n": 1}\n{"text": "", "n": "a"}\n')
    Path("cut.parquet").write_bytes(Path("in.parquet").read_bytes()[:-20])
    Path("a.md").write_text(HANDBOOK)
    before = set(Path().iterdir())
    result = run(*arguments, "-o", "out.parquet")
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert message in result.err
    assert set(Path().iterdir()) == before
