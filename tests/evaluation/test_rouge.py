import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosshead.evaluation.rouge import PROTOCOLS, rouge, rouge_l
from crosshead.evaluation.stemming import stem

# What ROUGE-1.5.5.pl printed with `-m -n 2` (F1), and with `-b 75` as well (recall).
RECORDED = Path(__file__).with_name("rouge-1.5.5.jsonl").read_text(encoding="utf-8").splitlines()

phrases = st.lists(st.sampled_from("abcd"), min_size=1, max_size=12)


@pytest.mark.parametrize("protocol", ["gigaword", "duc"])
@pytest.mark.parametrize("case", list(map(json.loads, RECORDED)), ids=lambda c: c["output"][:20])
def test_agrees_with_the_original_script(case, protocol):
    scores = rouge(case["output"], case["references"], protocol)
    assert scores[:3] == pytest.approx(case[protocol], abs=2e-5)


def test_stems_as_the_original_script_does():
    expected = {
        "ponies": "poni", "agreed": "agre", "feed": "feed", "hopping": "hop", "hoping": "hope",
        "falling": "fall", "generalization": "gener", "developmental": "develop", "was": "was",
        "professional": "profess", "controlling": "control", "apology": "apolog",
    }  # fmt: skip
    assert {word: stem(word) for word in expected} == expected


@pytest.mark.parametrize(
    "title",
    ["История на календара", "Πρώτα χρόνια", "历史背景", "प्रारंभिक जीवन", "ประวัติ", "حياته المبكرة"],
)
def test_a_title_in_any_script_matches_itself_and_no_other(title):
    assert rouge(title, [title]) == (1, 1, 1, 1)
    assert rouge(title, ["География"]) == (0, 0, 0, 0)


def test_other_scripts_get_partial_credit():
    assert rouge_l("Ранна ИСТОРИЯ", ["история"]) == pytest.approx(2 / 3)
    assert rouge_l("历史", ["历史背景"]) == pytest.approx(2 / 3)
    assert rouge_l("cafe\N{COMBINING ACUTE ACCENT}", ["café"]) == 1


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("reference", ["History", ""])
def test_an_empty_output_scores_nothing(protocol, reference):
    assert rouge(" ", [reference], protocol) == (0, 0, 0, 0)


def test_exact_match_overlooks_only_case_and_spacing():
    assert rouge("early  LIFE ( 1900 )", ["Career", "Early life (1900)"]).exact == 1
    assert rouge("Awards", ["Award"]).exact == 0
    assert rouge("C", ["C++"]).exact == 0


def test_references_are_pooled_by_the_original_and_the_best_counts_otherwise():
    references = ["red fox", "blue whale"]
    assert rouge("red fox", references).rouge1 == 1
    assert rouge("red fox", references, "gigaword").rouge1 == 0.5


@given(phrases, phrases)
def test_rouge_l_is_that_of_the_textbook_table(ours, theirs):
    row = [0] * (len(theirs) + 1)
    for word in ours:
        above, row = row, [0]
        for place, other in enumerate(theirs):
            row.append(above[place] + 1 if word == other else max(above[place + 1], row[-1]))
    expected = 2 * row[-1] / (len(ours) + len(theirs))
    assert rouge_l(" ".join(ours), [" ".join(theirs)]) == pytest.approx(expected)


@given(st.text(), st.text(), st.sampled_from(list(PROTOCOLS)))
def test_any_text_scores_from_0_to_1(output, reference, protocol):
    scores = rouge(output, [reference], protocol)
    assert all(0 <= score <= 1 for score in scores)
    assert scores.rougeL <= scores.rouge1
