import json
from statistics import fmean

import pytest
from support.tiny_bert import save_encoder, save_pairs

from crosshead.corpus.examples import read_examples
from crosshead.evaluation.boundaries import score_boundaries
from crosshead.evaluation.rouge import rouge_l
from crosshead.training.run import train

SECTIONS = {
    "Climate": "The winters of {} are cold and wet. Snow falls in January. Summers are warm.",
    "Transport": "Trains run from {} to the coast. A bus leaves each hour. The road is narrow.",
}
TOWNS = [
    {heading: text.format(town) for heading, text in SECTIONS.items()}
    for town in ("York", "Leeds", "Bath")
]
PAIRS = [(text, heading) for town in TOWNS for heading, text in town.items()]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    documents = (
        {"sections": [{"heading": heading, "text": text} for heading, text in town.items()]}
        for town in TOWNS
    )
    (tmp_path / "towns.jsonl").write_text("\n".join(map(json.dumps, documents)))
    save_pairs(tmp_path / "pairs.jsonl", PAIRS[:2])
    (tmp_path / "bare.jsonl").write_text('{"text": "No title here."}')
    (tmp_path / "plain.txt").write_text("No heading here. None at all.")


def test_every_head_is_scored_beside_its_baselines(run, model, tmp_path):
    done = run(
        *("evaluate", "towns.jsonl", "--least-cluster-size", 3, "--json", "--report", "page.html"),
        *("--encoder", save_encoder(tmp_path / "encoder"), "--doc2vec-train", "pairs.jsonl"),
    )
    found = json.loads(done.out)
    assert (done.status, done.err) == (0, "")

    expected = fmean(rouge_l(model.title(text), [title]) for text, title in PAIRS)
    assert found["rougeL"] == pytest.approx(100 * expected)
    assert found["analysis"]["by_length"][0]["count"] == len(PAIRS)

    clustering = found["clustering"]
    assert (clustering["texts"], clustering["clusters"]) == (6, 2)
    assert clustering["scores"]["TF-IDF"]["v_measure"] == pytest.approx(1)
    assert {"bundled", "Doc2Vec", "untrained encoder, CLS"} < clustering["scores"].keys()

    expected = score_boundaries(
        read_examples(tmp_path / "towns.jsonl"),
        lambda text: [section.start for section in model.outline(text).sections],
    )
    assert found["boundaries"]["pk"] == pytest.approx(expected.pk)
    assert found["boundaries"]["scores"]["even cuts"]["f1"] == 100
    assert found["boundaries"]["scores"]["no cuts"]["f1"] == 0

    page = (tmp_path / "page.html").read_text("utf-8")
    assert all(words in page for words in ("V-measure", "WindowDiff", "TextTiling", "Worst"))


def test_tests_that_the_data_cannot_bear_are_named_and_skipped(run):
    done = run("evaluate", "pairs.jsonl")
    assert done.status == 0
    assert "ROUGE-L" in done.text
    assert "Pk" not in done.text
    assert "clustering not tested" in done.err
    assert "boundaries not tested" in done.err


def test_files_are_scored_together_and_apart(run, model, tmp_path):
    own = [(text, model.title(text)) for text, _ in PAIRS[:2]]
    save_pairs(tmp_path / "own.jsonl", own)
    save_pairs(tmp_path / "other.jsonl", [(text, "Zebras") for text, _ in PAIRS])
    found = json.loads(run("evaluate", "own.jsonl", "other.jsonl", "--json").out)
    assert found["exact"] == 25
    assert [scores["exact"] for scores in found["by_file"].values()] == [100, 0]


def test_a_model_is_no_better_than_itself(run, model):
    done = run("evaluate", "towns.jsonl", "--against", model.folder, "--no-baselines", "--json")
    found = json.loads(done.out)
    assert found["against"][0]["paired_test"]["rougeL"]["p"] == 1
    assert list(found["boundaries"]["scores"]) == ["bundled", str(model.folder)]


def test_under_duc_an_abs_model_may_not_end_early(run, tmp_path):
    pairs = [save_pairs(tmp_path / "news.jsonl", [("a storm hit the coast", "storm")] * 2)]
    (tmp_path / "glove.txt").write_text("storm 1 0 0 1\ncoast 0 1 1 0\n")
    settings = {"vectors": "glove.txt", "hidden": 8, "steps": 30, "validations": 1}
    settings |= {"learning_rate": 0.1, "halve_epochs": 99, "precision": "fp32"}
    train("samp-soft-2", pairs, tmp_path / "abs", valid=pairs, overrides=settings, threads=1)

    def exact(protocol):
        done = run("evaluate", "news.jsonl", "--model", "abs", "--protocol", protocol, "--json")
        return json.loads(done.out)["exact"]

    assert (exact("gigaword"), exact("duc")) == (100, 0)


def test_only_one_test_from_standard_input(run, tmp_path):
    data = (tmp_path / "towns.jsonl").read_bytes()
    done = run("evaluate", "--only", "boundaries", "--layout", "unpunctuated", "--json", stdin=data)
    found = json.loads(done.out)
    assert found.keys() == {"boundaries", "data"}
    assert "layout:unpunctuated" in found["boundaries"]["signature"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bare.jsonl", "bare.jsonl: item 1 (bare.jsonl:1) has no reference"),
        ("plain.txt", "plain.txt: has no titles or headings"),
        ("pairs.jsonl --only clustering", "lower --least-cluster-size"),
        ("pairs.jsonl --only boundaries", "no document of several sections"),
        ("pairs.jsonl --model absent", "absent: is not a model"),
        ("pairs.jsonl --report pairs.jsonl", "would be lost"),
        ("towns.jsonl --only clustering --min-cluster-size 2 --encoder ./no", "cannot be loaded"),
    ],
)
def test_a_mistake_gets_one_line(run, arguments, message):
    done = run("evaluate", *arguments.split())
    assert (done.status, done.out, done.err.count("\n")) == (1, b"", 1)
    assert message in done.err
