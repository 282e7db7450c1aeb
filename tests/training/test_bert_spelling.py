import pytest
from support.tiny_bert import word_pieces
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from crosshead.runtime.bert_text import Speller


def respell(title, text="", lowercase=False):
    speller = Speller(word_pieces([title], lowercase), 64)
    return speller.spell(speller.tokenizer.encode(title, add_special_tokens=False).ids, text)


@pytest.mark.parametrize(
    "title",
    [
        "Early life (1850–1872)",
        "The U.S. Navy's role",
        "Workers' rights",
        'The "Long March" years',
        "Version 2.0: 10,000 users, 5% more",
        "Self-driving cars",
        "Григорианската промяна",
        "L'économie française",
        "東京の歴史",
    ],
)
def test_a_title_comes_back_as_it_was_written(title):
    assert respell(title) == title


def test_the_text_decides_spacing_where_it_can():
    assert respell("Node.js - basics", "On Node.js - basics first") == "Node.js - basics"


def test_accents_that_an_uncased_encoder_drops_come_back_from_the_text():
    assert respell("Life in Zürich", "She moved to Zürich.", lowercase=True) == "life in zürich"


def test_a_tokenizer_that_records_spaces_is_believed():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()
    tokenizer.train_from_iterator(["Café . net"], trainers.BpeTrainer(show_progress=False))
    assert Speller(tokenizer, 64).spell(tokenizer.encode("Café . net").ids, "") == "Café . net"


def test_marks_in_a_text_are_text():
    source = Speller(word_pieces(["a [SEP] b"]), 64).source("a [SEP] b")
    assert source.count(source[-1]) == 1
