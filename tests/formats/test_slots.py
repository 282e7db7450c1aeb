import csv
import io
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosshead.errors import InputError
from crosshead.formats.slots import Placement, record_slots
from crosshead.formats.streams import open_stream


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    path = tmp_path_factory.mktemp("slots") / "input"

    def fill(format, content, titles=("New",), **placement):
        path.write_bytes(content.encode())
        with open_stream(path) as stream:
            slots = list(record_slots(stream, format, Placement(**placement)))
        return "".join(s.fill(titles if s.text else []) for s in pickle.loads(pickle.dumps(slots)))

    return fill


@pytest.mark.parametrize(
    ("format", "before", "after"),
    [
        ("jsonl", '{"n":1.10,"text":"a"}\r\n\r\n', '{"n":1.10,"text":"a", "title": "New"}\r\n\r\n'),
        ("jsonl", '{"title": null, "text": "a"}', '{"title": "New", "text": "a"}'),
        ("jsonl", '{"text": ""}', '{"text": "", "title": ""}'),
        ("json", '[\n {\n  "text": "a"\n }\n]', '[\n {\n  "text": "a",\n  "title": "New"\n }\n]'),
        ("json", '["a"]', '[{"text": "a", "title": "New"}]'),
        ("json", " [ ]\n", " [ ]\n"),
        ("csv", "id;Text\r\n007;a\r\n;\r\n8\r\n", "id;Text;title\r\n007;a;New\r\n;\r\n8;;\r\n"),
        ("csv", 'Export\n\n"text"\n"a\nb"', 'Export\n\n"text","title"\n"a\nb","New"'),
        ("csv", "id,text\n1,a,\n", "id,text,title\n1,a,New\n"),
        ("csv", "Title,text\n,a\n", "Title,text\nNew,a\n"),
        ("tsv", 'text\n"a" b\n', 'text\ttitle\n"a" b\tNew\n'),
    ],
)
def test_only_the_title_is_added(filled, format, before, after):
    assert filled(format, before) == after


@pytest.mark.parametrize(
    ("format", "before", "kept", "replaced"),
    [
        (
            "csv",
            'Title,text\n"Old, one",a\n,b\n',
            'Title,text,generated_title\n"Old, one",a,New\n,b,New\n',
            "Title,text\nNew,a\nNew,b\n",
        ),
        (
            "jsonl",
            '{"x": {"title": 1}, "title": "Old", "text": "a"}',
            '{"x": {"title": 1}, "title": "Old", "text": "a", "generated_title": "New"}',
            '{"x": {"title": 1}, "title": "New", "text": "a"}',
        ),
    ],
)
def test_a_title_is_replaced_only_when_asked(filled, caplog, format, before, kept, replaced):
    assert filled(format, before, into="title") == replaced
    assert not caplog.text
    assert filled(format, before) == kept
    assert "--into title" in caplog.text


def test_the_texts_cannot_be_overwritten(filled):
    for format, content in [("csv", "text\na\n"), ("jsonl", '{"text": "a"}')]:
        with pytest.raises(InputError, match="--into another name"):
            filled(format, content, into="text")


def test_alternatives(filled):
    assert filled("csv", "text\na\n", ["A", "B"], count=3) == "text,title,title_2,title_3\na,A,B,\n"
    record = json.loads(filled("jsonl", '{"text": "a"}', ["A", "B"], count=3))
    assert record == {"text": "a", "title": "A", "alternatives": ["B"]}


@pytest.mark.parametrize("title", ["=1+1", "+1", "-5 degrees", "@home"])
def test_a_generated_cell_starts_no_formula(filled, title):
    assert filled("csv", "text\n=A1\n", [title]) == f"text,title\n=A1,'{title}\n"


CELLS = st.text('ab0 ,;\t|"\né', max_size=8)


@given(
    rows=st.lists(st.tuples(CELLS, CELLS.map("x{}".format)), max_size=6),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=CELLS,
)
def test_any_table_keeps_its_cells(filled, rows, separator, quoting, title):
    before = io.StringIO()
    csv.writer(before, delimiter=separator, quoting=quoting).writerows([("id", "text"), *rows])
    after = io.StringIO(filled("csv", before.getvalue(), [title]), newline="")
    expected = [["id", "text", "title"], *([*row, title] for row in rows)]
    assert list(csv.reader(after, delimiter=separator)) == expected


VALUES = st.recursive(st.none() | st.integers() | CELLS, st.lists, max_leaves=3)


@given(
    records=st.lists(
        st.dictionaries(st.sampled_from(["title", "}", '"', "a"]), VALUES), max_size=3
    ),
    indent=st.sampled_from([None, 0, 2]),
)
def test_any_array_keeps_its_fields(filled, records, indent):
    records = [record | {"text": "a"} for record in records]
    after = filled("json", json.dumps(records, indent=indent), into="title")
    assert json.loads(after) == [record | {"title": "New"} for record in records]
