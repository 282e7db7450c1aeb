import math

import numpy as np
import pytest
import torch
from support.tiny_bert import tiny_encoder

from crosshead.networks.bert import IGNORED, EncodeGraph, StepGraph, Titler, state_constraint
from crosshead.networks.bert_decoders import AttentiveGru, Gru
from crosshead.runtime.bert import ABSENT, BEGIN, END, Decoding, search
from crosshead.training.graphs import as_graph

DECODERS = ["trans", "rnn", "rnn-attn"]
SOURCE = torch.tensor([[2, 7, 8, 9, 3], [2, 11, 3, 0, 0]])
PRESENT = (SOURCE != 0).float()
TITLES = torch.tensor([[5, 6, 7, END], [9, END, IGNORED, IGNORED]])


def build(decoder):
    titler = Titler(tiny_encoder(), decoder, list(range(20)), length=8, dropout=0.0).eval()
    for weight in titler.decoder.parameters():  # large enough for every path to show
        torch.nn.init.normal_(weight, std=0.3)
    return titler.requires_grad_(False)


def log_probabilities(titler, titles=TITLES, encoded=None, present=PRESENT):
    encoded = titler.encode(SOURCE, PRESENT) if encoded is None else encoded
    outputs, _ = titler.read_titles(encoded, present, titles)
    return titler.pieces.score(outputs).log_softmax(2)


def losses(titler, source, titles, weight=1.0):
    shares = {"pieces": 1.0, "examples": 1.0, "constraint_weight": weight}
    batch = {"source": source, "present": (source != 0).float(), "titles": titles}
    return titler(batch | {name: torch.tensor(value) for name, value in shares.items()})


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ([3, 4], [6, 8], 0),  # only the direction counts
        ([1, 0], [0, 5], math.sqrt(2)),
        ([3, 4], [-3, -4], 2),
        ([3, 4], [4, 3], math.sqrt(0.2**2 + 0.2**2)),  # the norm, not its square
    ],
)
def test_the_constraint_equals_values_worked_by_hand(first, last, expected):
    states = torch.tensor([[[9.0, -1.0], last]])
    turn = state_constraint(torch.tensor([first]), states, torch.tensor([2]))
    assert turn.item() == pytest.approx(expected, abs=1e-6)


def test_the_constraint_takes_each_titles_own_last_state():
    first = torch.tensor([[1.0, 0], [1, 0]])
    states = torch.tensor([[[0.0, 1], [-1, 0], [1, 0]], [[0, 1], [-1, 0], [1, 0]]])
    turns = state_constraint(first, states, torch.tensor([1, 2]))
    assert turns.tolist() == pytest.approx([math.sqrt(2), 2])


def test_a_met_constraint_has_a_finite_gradient():
    first = torch.tensor([[3.0, 4.0]], requires_grad=True)
    state_constraint(first, first.detach()[None], torch.tensor([1])).backward()
    assert first.grad.isfinite().all()


@pytest.mark.parametrize("decoder", DECODERS)
def test_a_padded_batch_loses_what_its_examples_lose_alone(decoder):
    titler = build(decoder)
    together = losses(titler, SOURCE, TITLES)
    apart = losses(titler, SOURCE[:1], TITLES[:1]), losses(titler, SOURCE[1:, :3], TITLES[1:, :2])
    for name, loss in together.items():
        assert loss.item() == pytest.approx(sum(each[name].item() for each in apart), rel=1e-5)


def test_the_loss_adds_the_weighted_constraint():
    parts = losses(build("rnn"), SOURCE, TITLES, weight=0.25)
    assert parts["state_constraint"] > 0
    assert parts["loss"] == pytest.approx(parts["cross_entropy"] + parts["state_constraint"] / 4)


def test_the_gru_is_torchs():
    ours, theirs = Gru(4), torch.nn.GRU(4, 4, batch_first=True)
    for part, suffix in ((ours.from_piece, "ih_l0"), (ours.from_state, "hh_l0")):
        part.load_state_dict({k: getattr(theirs, f"{k}_{suffix}") for k in ("weight", "bias")})
    pieces, first = torch.randn(2, 3, 4), torch.randn(2, 4)
    torch.testing.assert_close(ours(pieces, first, None, None)[1], theirs(pieces, first[None])[0])


def test_attention_is_luongs():
    decoder, memory = AttentiveGru(4), torch.randn(1, 3, 4)
    outputs, states = decoder(torch.randn(1, 1, 4), *decoder.begin(memory), torch.zeros(1, 3))
    state = states[0, 0]
    weights = (memory[0] @ decoder.query.weight @ state / 2).softmax(0)
    expected = torch.tanh(decoder.combine.weight @ torch.cat([weights @ memory[0], state]))
    torch.testing.assert_close(outputs[0, 0], expected)


@pytest.mark.parametrize("decoder", DECODERS)
def test_only_the_plain_rnn_sees_nothing_but_the_cls_state(decoder):
    titler = build(decoder)
    encoded = titler.encode(SOURCE, PRESENT).requires_grad_()
    log_probabilities(titler, encoded=encoded)[:, :, 5].sum().backward()
    seen = encoded.grad.abs().sum(2) > 0
    expected = torch.arange(5).expand(2, 5) == 0 if decoder == "rnn" else PRESENT.bool()
    assert torch.equal(seen, expected)


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_no_decoder_sees_ahead(decoder, place):
    titler, changed = build(decoder), TITLES.clone()
    changed[0, place:] = 13
    before, after = log_probabilities(titler)[0], log_probabilities(titler, changed)[0]
    assert torch.equal(before[: place + 1], after[: place + 1])
    assert not torch.allclose(before[place + 1], after[place + 1])


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("beams", [1, 3])
def test_cached_decoding_agrees_with_reading_the_whole_title(decoder, beams):
    titler = build(decoder)
    encoded = titler.encode(SOURCE, PRESENT)
    state, memory = titler.decoder.begin(encoded)
    padding = (ABSENT * (1 - PRESENT)).numpy()
    context = {} if memory is None else {"memory": memory.numpy(), "padding": padding}
    step = as_graph(StepGraph(titler), StepGraph.outputs)
    found = search(step, state.numpy(), context, Decoding(5, 6, beams, 0.0))
    assert [len(hypotheses) for hypotheses in found] == [beams, beams]
    for row, hypotheses in enumerate(found):
        for hypothesis in hypotheses:
            title = torch.tensor([[*hypothesis.tokens, *[END] * hypothesis.ended]])
            scores = log_probabilities(titler, title, encoded[[row]], PRESENT[[row]])[0]
            assert BEGIN not in hypothesis.tokens
            uncached = scores.gather(1, title.T).sum().item()
            assert hypothesis.score == pytest.approx(uncached, abs=1e-4)
            if beams == 1:
                likeliest = scores[: len(hypothesis.tokens), 3:].argmax(1) + 3  # past the marks
                assert tuple(likeliest.tolist()) == hypothesis.tokens


def test_the_gru_starts_from_the_cls_state():
    titler = build("rnn")
    cls, state = EncodeGraph(titler)(SOURCE[:1])
    np.testing.assert_array_equal(cls, titler.encoder(SOURCE[:1]).last_hidden_state[:, 0])
    np.testing.assert_array_equal(state, cls)
