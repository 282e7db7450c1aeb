import json
import logging
import shutil

import pytest
import torch
import transformers
from support import tiny_judges as news
from support.tiny_bert import save_encoder, save_pairs

from crosshead.corpus.examples import Pair
from crosshead.errors import ModelError
from crosshead.evaluation.meaning import MeaningScorer, agreement, economy, support
from crosshead.networks.entailment import Entailment, Verdict
from crosshead.networks.hub import batches_by_length

PAIR = Pair("1", news.SOURCE, (news.REFERENCE,))
YES, NO, SILENT = Verdict(1, 0), Verdict(0, 1), Verdict(0, 0)


@pytest.fixture(scope="module")
def judges(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judges")
    return news.save_entailment(folder / "entailment"), news.save_fluency(folder / "fluency")


@pytest.fixture(scope="module")
def scorer(judges):
    return MeaningScorer(*judges)


@pytest.mark.parametrize(
    ("title", "weakness"),
    [
        (news.NEGATION, "support"),
        (news.NEGATION, "agreement"),
        (news.SALAD, "form"),
        (news.CUT_OFF, "form"),
        (news.SOURCE, "economy"),
    ],
)
def test_each_fault_is_caught_by_its_own_part(scorer, title, weakness):
    right, wrong = scorer.judge([news.PARAPHRASE, title], [PAIR] * 2)
    assert right.score > 0.8
    assert getattr(wrong, weakness) < 0.4


def test_the_reference_itself_needs_the_source_behind_it(scorer):
    elsewhere = Pair("2", news.OTHER_SOURCE, PAIR.titles)
    supported, unsupported = scorer.judge([news.REFERENCE.title()] * 2, [PAIR, elsewhere])
    assert supported.score > 0.95
    assert unsupported.score < 0.7


def test_the_best_reference_counts(scorer):
    pair = Pair("1", news.SOURCE, (news.NEGATION, news.REFERENCE))
    assert scorer.judge([news.PARAPHRASE], [pair])[0].agreement > 0.9


def test_titles_without_words_score_0_and_keep_their_places(scorer):
    scores = [m.score for m in scorer.judge(["", news.PARAPHRASE, " ?", "<unk>"], [PAIR] * 4)]
    alone = scorer.judge([news.PARAPHRASE], [PAIR])[0].score
    assert scores == pytest.approx([0, alone, 0, 0], abs=1e-5)
    assert scorer.judge([""], [PAIR])[0].score == 0


def test_gigawords_notation_is_read_as_plain_text(scorer):
    masked, plain = scorer.judge(["town <unk> will rebuild ##", "town will rebuild 12"], [PAIR] * 2)
    assert masked == plain


@pytest.mark.parametrize("text", ["", "😀", news.SOURCE * 40])
def test_texts_of_any_length_get_a_score(scorer, text):
    pairs = [Pair("1", text, PAIR.titles), PAIR]
    assert all(0 <= m.score <= 1 for m in scorer.judge([news.CUT_OFF, f"a {text}"], pairs))


def test_a_long_premise_is_read_to_its_end(judges):
    filler = f"{news.OTHER_SOURCE} " * 30
    without, with_it = Entailment(judges[0]).judge(
        [(filler, news.REFERENCE), (filler + f"{news.SOURCE} " * 6, news.REFERENCE)]
    )
    assert with_it.follows > without.follows


def test_agreement_ranks_paraphrase_generalisation_other_matter_and_denial():
    verdicts = [(YES, YES), (YES, SILENT), (SILENT, SILENT), (NO, NO)]
    assert [agreement(*both) for both in verdicts] == pytest.approx([1, 0.6, 0.2, 0])


def test_no_reference_can_vouch_for_what_the_source_denies():
    assert support(NO, as_label=1, vouched=1) == 0
    assert support(SILENT, 0, 0) < support(SILENT, 0, vouched=1) < support(YES, 0, 0)


def test_repeats_are_wasteful_and_brevity_is_not():
    assert economy("new bridge", PAIR) == 1
    assert economy("new bridge new bridge", PAIR) < 0.3


def test_batches_hold_every_row_once():
    assert list(batches_by_length([9, 2, 30, 3, 2], 10)) == [[1, 4, 3], [0], [2]]


def test_a_model_for_another_task_is_refused(tmp_path):
    with pytest.raises(ModelError, match="no labels called entailment"):
        Entailment(str(save_encoder(tmp_path)))


def test_pickled_weights_are_not_loaded(judges, tmp_path):
    folder = shutil.copytree(judges[0], tmp_path / "pickled")
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    torch.save(network.state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(ModelError, match="safetensors"):
        Entailment(str(folder))


def test_a_download_is_announced_and_its_failure_explained(caplog):
    with caplog.at_level(logging.INFO, "crosshead"), pytest.raises(ModelError, match="a folder"):
        Entailment("crosshead-tests/absent")  # the tests run offline
    assert "fetching crosshead-tests/absent" in caplog.text


def test_the_command_adds_meaning(run, judges, tmp_path):
    data = save_pairs(tmp_path / "test.jsonl", [(news.SOURCE, news.REFERENCE)])
    (tmp_path / "other.txt").write_text(news.NEGATION)
    done = run(
        *("score", "--ref", data, "--against", tmp_path / "other.txt", "--json", "--meaning"),
        *("--meaning-model", judges[0], "--fluency-model", judges[1]),
        *("--report", tmp_path / "page.html"),
        stdin=news.PARAPHRASE,
    )
    ours = json.loads(done.out)
    [theirs] = ours["against"]
    assert (done.status, done.err) == (0, "")
    assert ours["rougeL"] < theirs["rougeL"]
    assert ours["meaning"] > 80 > 5 > theirs["meaning"]
    assert judges[0] in ours["meaning_signature"]
    assert "Best examples by Meaning" in (tmp_path / "page.html").read_text("utf-8")
