import base64
import json
import re
from xml.etree import ElementTree

import pytest
from support.tiny_bert import PAIRS, TEXTS, TITLES, save_pairs


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_pairs(tmp_path / "test.jsonl")
    write(tmp_path / "right.txt", TITLES)
    write(tmp_path / "half.txt", ["", "", "", *TITLES[3:]])
    write(tmp_path / "short.txt", TITLES[:4])
    write(tmp_path / "texts.txt", TEXTS)


def write(path, lines, end="\n", encoding="utf-8"):
    path.write_bytes("".join(line + end for line in lines).encode(encoding))


@pytest.fixture
def score(run):
    def score(*arguments, **options):
        done = run("score", *arguments, "--json", **options)
        assert (done.status, done.err) == (0, "")
        return json.loads(done.out)

    return score


def test_empty_outputs_score_0_and_keep_their_places(score):
    found = score("half.txt", "--ref", "test.jsonl")
    assert [found[key] for key in ("rouge1", "rougeL", "exact", "empty")] == [50, 50, 50, 3]
    low, high = found["intervals"]["rougeL"]
    assert low < 50 < high


def test_the_signature_tells_protocols_apart(score):
    found = score("right.txt", "--ref", "test.jsonl", "--protocol", "duc")
    assert "protocol:duc|measure:recall" in found["signature"]
    assert found["rouge1"] == pytest.approx(500 / 6)  # the original reads no Bulgarian


def test_the_table_has_scores_and_their_signature(run, score):
    table = run("score", "half.txt", "--ref", "test.jsonl", "--against", "right.txt").text
    assert re.search(r"half\.txt +50\.00 \[", table)
    assert re.search(r"right\.txt +-50\.00 \[", table)
    assert score("half.txt", "--ref", "test.jsonl")["signature"] in table


@pytest.mark.parametrize(
    ("end", "encoding"), [("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "utf-8")]
)
def test_outputs_as_other_systems_save_them(score, tmp_path, end, encoding):
    write(tmp_path / "saved.txt", TITLES, end, encoding)
    assert score("saved.txt", "--ref", "test.jsonl")["exact"] == 100


def test_only_line_ends_divide_outputs(score):
    outputs = "\n".join(title.replace(" ", "\N{LINE SEPARATOR}") for title in TITLES)
    assert score("--ref", "test.jsonl", stdin=outputs)["exact"] == 100


def test_outputs_may_be_the_records_that_title_wrote(score, tmp_path):
    write(tmp_path / "out.jsonl", (json.dumps({"titles": ["x"], "title": t}) for t in TITLES))
    assert score("out.jsonl", "--ref", "test.jsonl")["exact"] == 100


def test_each_file_of_lines_adds_a_reference(score):
    found = score("right.txt", "--ref", "half.txt", "--ref", "right.txt")
    assert found["exact"] == 100
    assert "refs:1-2" in found["signature"]


def test_a_documents_headings_are_references(score, tmp_path):
    (tmp_path / "guide.md").write_text("Lead.\n\n## Install\n\nText.\n\n## Use\n\nText.\n")
    assert score("--ref", "guide.md", stdin="Install\nOther\n")["exact"] == 50


def test_the_paired_test(score):
    worse, same = score(
        "right.txt", "--ref", "test.jsonl", "--against", "half.txt", "--against", "right.txt"
    )["against"]
    assert worse["paired_test"]["rougeL"]["difference"] == 50
    assert worse["paired_test"]["rougeL"]["p"] == pytest.approx(2 / 2**3, abs=0.02)
    assert same["paired_test"]["rougeL"]["p"] == 1


def test_the_analysis_is_the_same_from_records_and_from_lines(score):
    records = score("half.txt", "--ref", "test.jsonl", "--analysis")["analysis"]
    lines = score("half.txt", "--ref", "right.txt", "--source", "texts.txt", "--analysis")
    assert records == lines["analysis"]
    assert sum(band["count"] for band in records["by_length"]) == len(PAIRS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("short.txt --ref test.jsonl", "short.txt: has 4 outputs, but test.jsonl has 6"),
        ("right.txt --ref short.txt", "has 6 outputs, but short.txt has 4"),
        ("right.txt --ref test.jsonl --against short.txt", "short.txt: has 4 outputs"),
        ("right.txt --ref right.txt --ref short.txt", "short.txt: has 4 references"),
        ("right.txt --ref right.txt --source short.txt", "short.txt: has 4 sources"),
        ("right.txt --ref half.txt", "half.txt: item 1 (line 1) has no reference"),
        ("right.txt --ref right.txt --meaning", "with --source"),
        ("right.txt --ref right.txt --analysis", "with --source"),
        ("test.jsonl --ref test.jsonl", 'line 1: has no "title"'),
        ("absent.txt --ref test.jsonl", "absent.txt: cannot be read"),
        ("right.txt --ref absent.jsonl", "absent.jsonl: does not exist"),
        ("right.txt --ref test.jsonl --report right.txt", "would be lost"),
        ("right.txt --ref test.jsonl --report absent/page.html", "a folder that exists"),
    ],
)
def test_a_mistake_gets_one_line(run, arguments, message):
    done = run("score", *arguments.split())
    assert (done.status, done.out, done.err.count("\n")) == (1, b"", 1)
    assert message in done.err


def test_the_report_stands_alone_and_keeps_text_as_text(run, tmp_path):
    name = "_$x^$ <i>.txt"
    write(tmp_path / name, ["<script>alert(1)</script>", *TITLES[1:]])
    assert run("score", name, "--ref", "test.jsonl", "--report", "page.html").status == 0
    page = (tmp_path / "page.html").read_text("utf-8")
    assert not re.search("<script|<i>|https?:|href=", page)
    best, worst = page.split("Best examples")[1].split("Worst examples")
    assert "&lt;script&gt;" in worst
    assert "&lt;script&gt;" not in best
    plots = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    assert len(plots) == page.count("src=") >= 2
    assert all(name in ElementTree.fromstring(base64.b64decode(plot)).itertext() for plot in plots)


def test_references_beside_the_outputs_are_not_taken_for_them(run, tmp_path):
    path = tmp_path / "titled.jsonl"
    path.write_text('{"text": "Bees make honey.", "title": "Honey", "generated_title": "Bees"}\n')
    assert json.loads(run("score", path, "--ref", path, "--json").text)["rougeL"] == 0
