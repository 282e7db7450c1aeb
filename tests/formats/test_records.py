import bz2
import gzip
import json
import lzma
import random

import pytest

from crosshead.errors import InputError
from crosshead.formats.records import is_record_file, read_records, read_with_texts
from crosshead.formats.streams import read_lines

TEXTS = ["Café “Olé” opens, at last", "Second; text"]
LINES = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in TEXTS)


def read_texts(path):
    return [text for _, text in read_with_texts(path)]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("A.JSONL", "\n" + LINES.replace("\n", "\r\n\r\n")),
        ("a.jsonl", LINES.replace('"text"', '"Text"').rstrip()),
        ("a.jsonl", LINES.encode("utf-8-sig")),
        ("a.jsonl", LINES.encode("utf-16")),
        ("a.jsonl", LINES.encode("utf-16-be")),
        ("a.jsonl", LINES.encode("cp1252")),
        ("a.jsonl.gz", gzip.compress(LINES.encode())),
        ("a.jsonl.bz2", bz2.compress(LINES.encode())),
        ("a.jsonl.xz", lzma.compress(LINES.encode())),
        ("a.json", LINES),
        ("a.json", json.dumps([{"text": text} for text in TEXTS], indent=2)),
        ("a.json", json.dumps(TEXTS)),
        ("a.jsonl", json.dumps([{"text": text} for text in TEXTS])),
        ("a.csv", f'id,text\n1,"{TEXTS[0]}"\n2,{TEXTS[1]}\n'),
        ("a.csv", f'Id; Text \r\n1;{TEXTS[0]}\r\n;\r\n2;"{TEXTS[1]}"'.encode("cp1252")),
        ("a.csv", f'Tickets, March,\n\nid,text,n\n1, "{TEXTS[0]}",3\n2,{TEXTS[1]}\n'),
        ("a.csv", f'Text\nid,text\n1,"{TEXTS[0]}"\n2,{TEXTS[1]}\n'),
        ("a.csv", f"sep=|\ntext|id\n{TEXTS[0]}|1\n{TEXTS[1]}|2\n"),
        ("a.csv", f',text\n0,"{TEXTS[0]}"\n1,{TEXTS[1]}\n'),
        ("a.csv", f"text\n{TEXTS[0]}\n{TEXTS[1]}\n"),
        ("a.csv", f'review\n"{TEXTS[0]}"\n{TEXTS[1]}\n'),
        ("a.tsv", f"id\ttext\r1\t{TEXTS[0]}\r2\t{TEXTS[1]}\r".encode("utf-16")),
    ],
    ids=lambda value: value if len(value) < 15 else "",
)
def test_every_way_of_saving_gives_the_same_texts(saved, name, content):
    path = saved(name, content)
    assert is_record_file(path)
    assert list(read_texts(path)) == TEXTS


def test_a_legacy_encoding_is_found_after_a_long_stretch_of_ascii(saved):
    russian = "Съешь же ещё этих мягких французских булок, да выпей чаю, пока он не остыл"
    path = saved("a.txt", ("plain\n" * 20_000 + russian).encode("cp1251"))
    assert list(read_lines(path))[-1] == russian


def test_quotation_marks_in_a_tsv_file_need_not_pair(saved):
    path = saved("a.tsv", 'text\tid\n"Stop, he said\t1\n"Go" she said\t2\n"a\nb"\t3\n')
    assert list(read_texts(path)) == ['"Stop, he said', '"Go" she said', "a\nb"]


def test_lines_are_counted_through_cells_with_line_breaks(saved):
    records = read_records(saved("a.csv", 'Export\nid,text\n007,"a\nb"\n\n8,c\n'))
    assert [(r.line, r.fields["id"]) for r in records] == [(3, "007"), (6, "8")]


def test_null_sections_and_half_an_emoji_are_texts(saved):
    lines = '{"text": null}\n{"sections": [{"text": "a"}, {"text": "b"}]}\n{"text": "x\\ud83d"}'
    assert list(read_texts(saved("a.jsonl", lines))) == ["", "a\n\nb", "x\ufffd"]


def test_a_damaged_later_stream_is_not_taken_for_the_end(saved):
    later = bz2.compress(random.Random(0).randbytes(50_000))
    path = saved("a.jsonl.bz2", bz2.compress(LINES.encode()) + later[:5] + later[6:])
    with pytest.raises(InputError, match="damaged"):
        list(read_texts(path))


def test_a_whisper_transcript_is_a_document(saved):
    whisper = {"text": "Hi", "segments": [{"start": 0, "end": 1, "text": "Hi"}]}
    assert not is_record_file(saved("talk.json", json.dumps(whisper)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n\n{"text": "b', "line 3: is not JSON"),
        ("a.jsonl", '{"text": "a"}\n[1]', "line 2: is not a JSON object"),
        ("a.jsonl", '{"text": 4}', 'line 1: "text" must be a string, not a number'),
        ("a.jsonl", '{"id": 1, "body": "a"}', r'line 1: .*\("id", "body"\).*--column'),
        ("a.jsonl", '{"sections": [3]}', "line 1: section 1 must be an object"),
        ("a.jsonl", '{"a":' * 100_000, "line 1: is nested too deeply"),
        ("a.jsonl", '{"text": "é"}\n'.encode() + b'{"text": "\xe9"}', "line 2: is not UTF-8"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-12], "is cut off"),
        ("a.json", '[{"text": "a"},\n{"text": }]', "line 2: is not JSON"),
        ("a.json", '[{"text": "a"}', "missing , or ]"),
        ("a.json", '[{"text": "a"}]\n[]', "goes on after its array"),
        ("a.csv", "id,kind,body\n1,text,a\n2,link,b\n", r'\("id", "kind", "body"\).*--column'),
        ("a.csv", "text,text\na,b\n", 'more than one "text"'),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', "line 3: has a quotation mark that is not closed"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "line 3: has 3 cells"),
        ("a.csv", "The parcel never came to my door\nNor to mine\n", "no header row"),
        ("a.csv", "\n", "is empty"),
        ("a.csv", b"PK\x03\x04\x14\x00\x00\x00", "is binary"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_bad_input_names_its_place_and_cause(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        list(read_texts(saved(name, content)))
