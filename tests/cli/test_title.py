import csv
import gzip
import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

TEXTS = [
    "The town was founded in 1820 by settlers from Bremen, and grew quickly once the railway came.",
    "To install PostgreSQL, download the package for your system and run the installer as root.",
    "ok",
    "The café’s summers are hot and dry, and most of the year's rain falls between May and June.",
]
RECORDS = "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(TEXTS))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_one_text(run, model):
    assert run("title", stdin=TEXTS[0].encode()).text == model.title(TEXTS[0]) + "\n" != "\n"
    assert run("title", stdin=b"").text == "\n"


def test_a_document_is_named_by_its_prose(run, model, tmp_path):
    page = f"<html><script>var x;</script><body><p>{TEXTS[1]}</p></body></html>"
    (tmp_path / "page.html.gz").write_bytes(gzip.compress(page.encode()))
    assert run("title", "page.html.gz").text == model.title(TEXTS[1]) + "\n"


def test_options_reach_the_model(run, model):
    result = run(
        "title", "-n", "3", "--style", "headline", "--max-chars", "30", stdin=TEXTS[0].encode()
    )
    expected = model.suggest([TEXTS[0]], 3, style="headline", max_chars=30)[0]
    assert result.text.splitlines() == [title.text for title in expected]


def test_lines_keep_their_places(run, model):
    texts = [TEXTS[0], "", *TEXTS[1:]]
    result = run("title", "--lines", stdin="\r\n".join(texts).encode("utf-16"))
    assert result.text == "".join(title + "\n" for title in model.title(texts))


def test_records_from_standard_input_and_between_packed_files(run, model, tmp_path):
    result = run("title", stdin=RECORDS.encode())
    titles = model.title(TEXTS)
    expected = [{"id": n, "text": text, "title": titles[n]} for n, text in enumerate(TEXTS)]
    assert [json.loads(line) for line in result.text.splitlines()] == expected
    path = tmp_path / "a.jsonl.gz"
    path.write_bytes(gzip.compress(RECORDS.encode()))
    assert run("title", "a.jsonl.gz", "-o", "a.jsonl.gz").status == 0
    assert gzip.decompress(path.read_bytes()) == result.out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_keeps_its_encoding(run, model, encoding):
    table = "Id;Body\r\n" + "".join(f"007;{text}\r\n" for text in TEXTS)
    result = run("title", "--column", "body", stdin=table.encode(encoding))
    assert result.out.startswith("Id;Body;title\r\n".encode(encoding))
    rows = list(csv.reader(io.StringIO(result.out.decode(encoding)), delimiter=";"))
    assert rows[1:] == [["007", text, model.title(text)] for text in TEXTS]


def test_a_broken_record_stops_after_those_before_it_and_writes_no_file(run, tmp_path):
    (tmp_path / "a.jsonl").write_text(RECORDS + "{oops\n")
    result = run("title", "a.jsonl")
    assert (result.status, len(result.text.splitlines())) == (1, len(TEXTS))
    assert "a.jsonl, line 5" in result.err
    assert run("title", "a.jsonl", "-o", "b.jsonl").status == 1
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["gone.txt"], 1, "gone.txt: cannot be read"),
        (["a text typed as the argument"], 1, "standard input"),
        (["a.txt", "-o", "a.txt"], 1, "would be lost"),
        (["a.txt", "--into", "name"], 1, "has no columns"),
        (["a.txt", "--lines", "--column", "x"], 2, "--lines cannot go with"),
    ],
)
def test_wrong_calls(run, tmp_path, arguments, status, message):
    (tmp_path / "a.txt").write_text(TEXTS[0])
    result = run("title", *arguments)
    assert (result.status, result.text) == (status, "")
    assert message in result.err


def test_the_first_record_is_answered_before_the_input_ends():
    call = [sys.executable, "-m", "crosshead", "title", "--threads", "1"]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(RECORDS.encode())
        process.stdin.flush()
        with ThreadPoolExecutor(1) as pool:
            first = pool.submit(process.stdout.readline)
            try:
                assert json.loads(first.result(timeout=120))["id"] == 0
            finally:
                process.stdin.close()
