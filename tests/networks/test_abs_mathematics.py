"""ABS against the paper's formulas, and the paper's claims about the untrained model."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from crosshead.networks import abs_start
from crosshead.networks.abs import Abs, AbsStep, Shape
from crosshead.networks.abs_sampling import draw_samples, sampled_loss

WORDS, WIDTH, HIDDEN = 203, 48, 56
TOPICS = torch.arange(3, WORDS).view(20, 10)  # the words of a row are alike


def network(attention_bias="positions", window=2, context=5):
    torch.manual_seed(0)
    return Abs(Shape(WORDS, WIDTH, HIDDEN, context, window, 12, attention_bias))


def alike_by_topic():
    torch.manual_seed(1)
    vectors = 0.6 * torch.randn(WORDS, WIDTH)
    vectors[TOPICS] += torch.randn(len(TOPICS), 1, WIDTH)
    return functional.normalize(vectors)


def started(*parts, **shape):
    model, vectors = network(**shape), alike_by_topic()
    abs_start.start_tables(model, vectors)
    if "p" in parts:
        abs_start.start_p(model)
    if "w" in parts:
        abs_start.start_w(model, vectors)
    if "decay" in parts:
        abs_start.start_decay(model, -0.22)
    return model.requires_grad_(False)


def one_of_each_topic():
    """A source of twelve topics, and for each of its places a context of other words like it."""
    return TOPICS[None, :12, 0], TOPICS[None, :12, 1:6]


def random_batch():
    torch.manual_seed(2)
    source, titles = torch.randint(1, WORDS, (8, 12)), torch.randint(1, WORDS, (8, 6))
    source[0, 5:], titles[1, 2:] = 0, 0
    return {"source": source, "titles": titles}


def test_a_step_is_the_papers_formula():
    model = started("decay")
    model.terms.copy_(torch.tensor([0.5, 3.0]))
    model.output.bias.normal_()
    source, context = torch.tensor([5, 9, 30, 9, 77, 100, 4]), torch.tensor([0, 0, 8, 9, 50])
    e_table, f_table, g_table = (table.weight for table in model.tables)
    x = f_table[source]
    p = (x @ model.query.weight @ g_table[context].flatten() - 0.22 * torch.arange(7)).softmax(0)
    e = sum(p[i] * x[max(0, i - 2) : i + 3].sum(0) / 5 for i in range(7))
    h = torch.tanh(model.hidden.weight @ e_table[context].flatten() + model.hidden.bias)
    v, w = model.output.weight.split([HIDDEN, WIDTH], 1)
    expected = (0.5 * v @ h + 3 * w @ e + model.output.bias).log_softmax(0)

    padded = functional.pad(source, (0, 4))
    for given in (source, padded):
        scores, _, _ = AbsStep(model)(given[None], context[None, None])
        torch.testing.assert_close(scores[0, 0], expected)


def test_the_training_loss_predicts_each_word_from_those_before_it():
    model, batch = started("p", "w"), random_batch()
    losses = []
    for source, title in zip(batch["source"], batch["titles"].tolist(), strict=True):
        written = [0] * 5
        for word in filter(None, title):
            scores, _, _ = AbsStep(model)(source[None], torch.tensor([[written[-5:]]]))
            losses.append(-scores[0, 0, word])
            written.append(word)
    torch.testing.assert_close(model(batch)["loss"], torch.stack(losses).mean())


def test_untrained_attention_falls_on_words_like_the_context():
    def hits(model):
        attention, _ = model.attend(*one_of_each_topic())
        return int((attention[0].argmax(1) == torch.arange(12)).sum())

    assert hits(started("p")) == 12
    assert hits(started()) <= 3


@pytest.mark.parametrize("kind", ["positions", "slope"])
def test_untrained_attention_favours_early_words(kind):
    model = started("p", "decay", attention_bias=kind)
    attention, _ = model.attend(torch.full((1, 12), 7), TOPICS[None, :1, :5])
    assert attention[0, 0].log().diff().tolist() == pytest.approx([-0.22] * 11, abs=1e-5)
    assert model.slope() == pytest.approx(-0.22)


def test_a_slope_reads_past_the_trained_length():
    model = started("decay", attention_bias="slope")
    attention, _ = model.attend(torch.full((1, 40), 7), TOPICS[None, :1, :5])
    assert float((attention[0, 0, 39] / attention[0, 0, 0]).log()) == pytest.approx(-0.22 * 39)


def test_untrained_output_follows_the_attended_words():
    def hits(model):
        scores, _, _ = AbsStep(model)(*one_of_each_topic())
        return int(((scores[0].argmax(1) - 3) // 10 == torch.arange(12)).sum())

    assert hits(started("p", "w", window=0)) == 12
    assert hits(started("p", window=0)) <= 3


def test_smoothing_shares_the_output_among_the_neighbours():
    source, contexts = one_of_each_topic()
    scores, _, _ = AbsStep(started("p", "w"))(source, contexts)
    by_topic = scores[0, 6][TOPICS].mean(1)
    assert by_topic[4:9].mean() > by_topic[12:].mean() + 0.05


def test_untrained_output_follows_word_frequency():
    model, counts = started("p", "w"), 5000 // torch.arange(1, WORDS + 1) - 24
    abs_start.start_bias(model, counts)
    torch.testing.assert_close(model.output.bias.exp(), (counts + 1) / (counts + 1).sum())
    scores, _, _ = AbsStep(model)(*one_of_each_topic())
    assert np.corrcoef(scores[0].mean(0), (counts + 1).log())[0, 1] > 0.99


def test_the_first_hidden_units_name_the_next_word():
    model, vectors = started(), alike_by_topic()
    abs_start.start_v(model, vectors)
    hidden = functional.pad(vectors, (0, HIDDEN))
    assert model.output(hidden).argmax(1).tolist() == list(range(WORDS))


def test_tuned_term_weights_trust_the_term_that_is_right():
    model = started("p", "w", window=0)
    batch = {"source": TOPICS[:, :4], "titles": TOPICS[:, :6]}
    before = model(batch)["loss"]
    abs_start.tune_terms(model, batch)
    assert model.terms[1] > 3
    assert model(batch)["loss"] < before - 1


def test_apart_the_encoder_learns_nothing_from_the_language_model():
    def gradient(hidden_bias, batch):
        model = network()
        model.hidden.bias.data.fill_(hidden_bias)
        model(batch)["loss"].backward()
        return model.source_table.weight.grad

    apart = random_batch() | {"apart": torch.tensor(True)}
    assert torch.equal(gradient(0, apart), gradient(1, apart))
    assert not torch.equal(gradient(0, random_batch()), gradient(1, random_batch()))


def test_the_penalty_is_on_the_squared_length_of_embeddings():
    model = started()
    for table in model.tables:
        table.weight.mul_(2)
    losses = model(random_batch() | {"penalty": torch.tensor(0.1)})
    assert float(losses["loss"] - losses["words"]) == pytest.approx(0.4, abs=1e-5)


def test_samples_are_log_uniform_and_their_weights_undo_that():
    words, log_weights = draw_samples(np.random.default_rng(0), 200_000, 50)
    assert words.tolist() == list(range(50))
    assert log_weights.abs().max() < 0.1
    random = np.random.default_rng(0)
    drawn = torch.cat([draw_samples(random, 1, 99)[0] for _ in range(2000)])
    assert float((drawn < 9).float().mean()) == pytest.approx(0.5, abs=0.04)


def test_sampling_every_word_once_is_the_full_softmax():
    model = network()
    features, words = model.read(random_batch())
    sampled = sampled_loss(features, words, model.output, torch.arange(WORDS), torch.zeros(WORDS))
    torch.testing.assert_close(sampled, functional.cross_entropy(model.output(features), words))


def test_the_sampled_loss_and_gradient_approach_the_full_ones():
    model, random = network(), np.random.default_rng(0)
    abs_start.start_bias(model, 5000 // torch.arange(1, WORDS + 1))
    features, words = model.read(random_batch())
    features = features.detach()

    def mean_of(losses):
        loss = torch.stack(losses).mean()
        return loss.item(), torch.autograd.grad(loss, model.output.weight)[0]

    full, full_gradient = mean_of([functional.cross_entropy(model.output(features), words)])
    draws = [draw_samples(random, 64, WORDS) for _ in range(200)]
    loss, gradient = mean_of([sampled_loss(features, words, model.output, *d) for d in draws])
    assert loss == pytest.approx(full, abs=0.02)
    assert (gradient - full_gradient).norm() < 0.04 * full_gradient.norm()
    uncorrected, _ = mean_of(
        [sampled_loss(features, words, model.output, ids, 0 * logs) for ids, logs in draws]
    )
    assert uncorrected < full - 0.3
