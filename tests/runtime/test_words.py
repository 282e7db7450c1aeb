import pytest

from crosshead.runtime.passage import Word
from crosshead.runtime.postprocess import postprocess
from crosshead.runtime.sentences import split_sentences
from crosshead.runtime.spelling import spell
from crosshead.runtime.words import WORD, join

NAMES = """Node.js C++ C# .NET U.S. $1,200 3.5% MS-13 std::vector café -40 3–1 401(k) .env
/etc/hosts --force Disney+ sam@example.com"""


@pytest.mark.parametrize(
    "word",
    NAMES.split(),
)
def test_a_name_or_number_is_one_word(word):
    assert WORD.findall(f"Use {word}, then stop.") == ["Use", word, "then", "stop"]


def test_a_possessive_is_a_word_of_its_own_and_is_joined_again():
    words = WORD.findall("Darwin’s finches don't")
    assert words == ["Darwin", "’s", "finches", "don't"]
    assert join([*words[:3], "(", "1835", ")"]) == "Darwin’s finches (1835)"


@pytest.mark.parametrize(
    ("draft", "title"),
    [
        ("history of the", "history"),
        ("plans , plans and", "plans"),
        ("the rise of the the city", "the rise of the city"),
        ("early life ( 1900", "early life"),
    ],
)
def test_drafts_are_tidied(draft, title):
    steps = ["drop_open_brackets", "drop_repeats", "drop_dangling"]
    assert postprocess(draft.split(), steps) == title.split()


@pytest.mark.parametrize(
    ("text", "keys", "title"),
    [
        ("Backups of PostgreSQL run nightly", "postgresql backups", "PostgreSQL backups"),
        ("We ship to iOS first", "ios release", "iOS release"),
        ("kubectl lists the pods in AWS", "kubectl pods", "kubectl pods"),
        ("New York has new rules", "rules in new york", "Rules in New York"),
        ("BACKUPS OF THE NASA ARCHIVE", "nasa backups", "NASA backups"),
        ("so we talk about mitochondria", "mitochondria", "Mitochondria"),
    ],
)
def test_words_keep_the_spelling_of_the_text(text, keys, title):
    words = [Word("", ""), *(Word(w, w.lower(), i == 0) for i, w in enumerate(text.split()))]
    spelt, evidence = spell(keys.split(), words, text, {"backups", "new", "rules", "release"})
    assert join(spelt) == title
    assert {text[a:b].lower() for a, b in evidence} == set(keys.split()) - {"in", "release"}


def test_sentences_are_found_across_wrapped_lines_and_blocks():
    sentence = "Dr. Ames saw 🦉 at 3.5 m\nabove the ground. "
    assert split_sentences(sentence * 400) == list(range(0, 400 * len(sentence), len(sentence)))
