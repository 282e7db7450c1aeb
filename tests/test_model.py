"""The Python API, with the bundled model."""

import pickle
import random
import re
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.typed import PARAGRAPHS

import crosshead
from crosshead.runtime.english import DANGLING, FUNCTION_WORDS, REFUSALS
from crosshead.runtime.words import keys_in

FOREIGN = [
    "Le fleuve déborde chaque printemps, et les paysans ont appris à semer plus tard dans l'année.",
    "Der Fluss tritt jedes Frühjahr über die Ufer, und die Bauern haben gelernt, spät zu säen.",
    "El río se desborda cada primavera y los agricultores han aprendido a sembrar tarde.",
    "De rivier treedt elk voorjaar buiten haar oevers en de boeren zaaien daarom laat.",
    "Je ne peux pas me connecter.",
    "Mein Passwort funktioniert nicht.",
    "Река разливается каждую весну, и крестьяне научились сеять поздно.",
    "这条河每年春天都会泛滥，农民们学会了晚些播种。",
]
TERSE_ENGLISH = [
    "Printer jam floor 3",
    "kubectl rollout fails after the nginx ingress upgrade",
    "Laptop overheats, touchpad unresponsive, webcam flickers",
    "Lunch at the Café de la Paix",
    "Zoë Müller and François Lefèvre visited São Paulo",
    "REFUND NEVER ARRIVED FOR ORDER 5521",
]


@pytest.mark.parametrize(
    "text", ["", " \n", "ok", "12 345 6789", "?!", "um yeah okay", "🙂", "https://example.com/a"]
)
def test_nothing_to_name(model, text):
    assert model.title(text) == model.title(text, style="headline") == ""


@pytest.mark.parametrize("text", FOREIGN)
def test_another_language_gets_a_notice_and_no_title(run, text):
    for command, output in (("title", "\n"), ("outline", text)):
        result = run(command, stdin=text)
        assert (result.status, result.text) == (0, output)
        assert "English" in result.err


@pytest.mark.parametrize("text", TERSE_ENGLISH)
def test_jargon_and_names_are_not_taken_for_another_language(model, text):
    assert model.title(text)


@pytest.mark.parametrize("style", ["heading", "headline"])
def test_titles_are_whole_and_draw_their_names_from_the_text(model, style):
    for text, titles in zip(PARAGRAPHS, model.suggest(PARAGRAPHS, 3, style=style), strict=True):
        assert len({title.text for title in titles}) == len(titles) > 1
        for title in titles:
            keys = keys_in(title.text)
            telling = [key for key in keys if key not in FUNCTION_WORDS]
            assert keys[-1] not in DANGLING
            assert len(set(telling)) == len(telling)
            assert all(name in text for name in re.findall(r"(?<= )[A-Z]\w*|\d+", title.text))
            assert all(text[start:end].lower() in keys for start, end in title.evidence)
            assert 0 < title.confidence <= 1


@pytest.mark.parametrize("style", ["heading", "headline"])
@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("A jury found the former banker not guilty of fraud after a long trial.", "guilty"),
        ("The new toy is not safe for small children, the agency said.", "safe"),
        ("My tablet hasn't synced since the update on Monday.", "sync"),
    ],
)
def test_no_title_loses_a_negation(model, text, denied, style):
    titles = [title.text.lower() for title in model.suggest(text, 8, style=style)[0]]
    assert titles
    for title in titles:
        assert denied not in title or not REFUSALS.isdisjoint(keys_in(title))


@pytest.mark.parametrize("limit", range(20, 60, 5))
def test_a_limit_does_not_cut_a_name_or_phrase(model, limit):
    text = "The council of San Francisco voted on Tuesday to ban leaf blowers from 2028."
    headline = model.title(text, style="headline", max_chars=limit)
    assert headline.split()[-1] not in ("San", "leaf")


def test_decomposed_accents_change_no_title(model):
    text = "The café in Málaga serves crème brûlée. Its crème brûlée made the café famous."
    decomposed = model.suggest(unicodedata.normalize("NFD", text))[0]
    assert [(unicodedata.normalize("NFC", t.text), t.confidence) for t in decomposed] == [
        (title.text, title.confidence) for title in model.suggest(text)[0]
    ]


def test_a_text_of_one_word_is_named_by_it(model):
    assert model.title("TBD", style="headline") == "TBD"


@pytest.mark.parametrize("limit", [15, 30, 50])
def test_a_headline_fits_its_limit(model, limit):
    for headline in model.title(PARAGRAPHS, style="headline", max_chars=limit):
        assert 0 < len(headline) <= limit
        assert keys_in(headline)[-1] not in DANGLING


def test_results_depend_on_neither_batch_nor_threads(model):
    texts = [*PARAGRAPHS, "ok", " ".join(PARAGRAPHS)]
    alone = crosshead.load(threads=1)
    assert model.suggest(texts) == [alone.suggest(text)[0] for text in texts]
    for space in ("role", "topic"):
        assert np.array_equal(model.embed(texts, space), [alone.embed(t, space)[0] for t in texts])


@settings(max_examples=40)
@given(st.text(st.characters(), max_size=200) | st.text("aé İß.'s-\n\ud83d:", max_size=300))
def test_any_string_gets_a_one_line_title_and_a_unit_vector(model, text):
    assert len(model.title(text).splitlines()) <= 1
    for space in ("role", "topic"):
        assert np.linalg.norm(model.embed([text], space)) == pytest.approx(1, abs=1e-4)


def test_the_end_of_a_long_text_is_read(model):
    opening = " ".join(PARAGRAPHS)
    ending = " Telescopes gather the light of distant galaxies." * 150
    query, without, within = model.embed(["astronomy", opening, opening + ending])
    assert query @ within > query @ without + 0.1


def test_a_str_is_text_and_a_path_is_a_file(tmp_path):
    path = tmp_path / "notes.md"
    path.write_text(PARAGRAPHS[0])
    assert crosshead.title(path) == crosshead.title(PARAGRAPHS[0]) != crosshead.title(str(path))
    assert crosshead.outline(path).document.source == PARAGRAPHS[0]
    with pytest.raises(crosshead.CrossheadError, match="missing"):
        crosshead.outline(tmp_path / "missing.md")


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.title("text", style="poem"),
        lambda model: model.title("text", max_chars=0),
        lambda model: model.embed("text", "outer"),
        lambda model: model.outline("text", sections=0),
        lambda model: model.outline("text", detail="some"),
    ],
)
def test_a_wrong_argument_is_named(model, call):
    with pytest.raises(crosshead.CrossheadError, match="must be"):
        call(model)


def test_a_model_pickles_by_its_folder(model):
    texts = random.Random(0).sample(PARAGRAPHS, 2)
    assert pickle.loads(pickle.dumps(model)).title(texts) == model.title(texts)
    assert model.embed([]).shape == (0, 384)


@pytest.mark.parametrize(
    ("call", "absent"),
    [
        ("crosshead.cli.main(['--help'])", ["numpy", "onnxruntime"]),
        (f"crosshead.outline({PARAGRAPHS[0]!r}).render()", ["torch", "transformers", "sklearn"]),
    ],
)
def test_only_what_is_needed_is_imported(call, absent):
    code = f"import sys, crosshead.cli; {call}; assert not set({absent}) & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_running_the_model_leaves_no_trace_of_telemetry(tmp_path):
    code = f"import crosshead, time; crosshead.title({PARAGRAPHS[0]!r}); time.sleep(1)"
    subprocess.run([sys.executable, "-c", code], env={"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())
