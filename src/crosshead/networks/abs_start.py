"""The smart start of Kinney, Chu and Apte: weights with which ABS behaves well before training."""

import torch
from torch.nn import functional

from crosshead.networks.abs import Abs


@torch.no_grad()
def start_tables(network: Abs, vectors: torch.Tensor) -> None:
    for table in network.tables:
        table.weight.copy_(vectors)


@torch.no_grad()
def start_w(network: Abs, vectors: torch.Tensor) -> None:
    """The encoder then votes for the words nearest to those that it attends to."""
    network.output.weight[:, network.shape.hidden :] = vectors


@torch.no_grad()
def start_v(network: Abs, vectors: torch.Tensor) -> None:
    """The first D hidden units then mean the vector of the next word."""
    network.output.weight[:, : network.shape.width] = vectors


@torch.no_grad()
def start_p(network: Abs) -> None:
    """Attention then follows a source word's likeness to the words of the context."""
    network.query.weight.copy_(torch.eye(network.shape.width).repeat(1, network.shape.context))


@torch.no_grad()
def start_bias(network: Abs, counts: torch.Tensor) -> None:
    smoothed = counts.double() + 1
    network.output.bias.copy_((smoothed / smoothed.sum()).log())


@torch.no_grad()
def start_decay(network: Abs, slope: float) -> None:
    first = 1 if network.shape.attention_bias == "slope" else 0
    network.decay.copy_(slope * (torch.arange(len(network.decay)) + first))


def tune_terms(network: Abs, batch: dict[str, torch.Tensor]) -> None:
    """Set α₁ and α₂ to what suits a batch best. The loss is convex in them."""
    with torch.no_grad():
        network.terms.fill_(1)
        features, words = network.read(batch)
        first, second = (part @ network.output.weight.T for part in network.each_term(features))
    terms = torch.ones(2, requires_grad=True)
    optimizer = torch.optim.LBFGS([terms], max_iter=12, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        scores = terms[0] * first + terms[1] * second + network.output.bias.detach()
        value = functional.cross_entropy(scores, words)
        value.backward()
        return value

    optimizer.step(loss)
    with torch.no_grad():
        # A term with no weight would get no gradient, and so never earn one.
        network.terms.copy_(terms.clamp(min=0.1))
