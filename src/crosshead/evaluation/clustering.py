"""The section-titles paper's test of vectors: do k-means groups match the authors' titles?"""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from crosshead.corpus.examples import Pair
from crosshead.errors import require_extra

TFIDF_TERMS = 1000
DOC2VEC_SIZE = 768
DOC2VEC_WINDOW = 5
STARTS = 3  # of k-means, of which the tightest counts

_WORD = re.compile(r"\w+")


class ClusterScores(NamedTuple):
    """As the paper gives them: 1 is best, and an `ari` of 0 is chance."""

    homogeneity: float
    completeness: float
    v_measure: float
    ari: float


def gold_groups(pairs: Iterable[Pair], least_size: int) -> tuple[list[str], list[str]]:
    """The texts whose title, in lower case, occurs `least_size` times or more, and those titles."""
    titled = [(p.text, " ".join(p.titles[0].lower().split())) for p in pairs if p.titles]
    counts = Counter(title for _, title in titled)
    kept = [(text, title) for text, title in titled if counts[title] >= least_size]
    return [text for text, _ in kept], [title for _, title in kept]


def score_groups(gold: Sequence[Any], found: Sequence[Any]) -> ClusterScores:
    """Scores for any grouping, given as a label for each text."""
    require_extra("eval", "sklearn")
    from sklearn import metrics

    agreement = metrics.homogeneity_completeness_v_measure(gold, found)
    return ClusterScores(*map(float, (*agreement, metrics.adjusted_rand_score(gold, found))))


def score_vectors(vectors: Any, gold: Sequence[Any], *, seed: int = 0) -> ClusterScores:
    """Scores for k-means on dense or sparse rows, with k the number of gold labels."""
    require_extra("eval", "sklearn")
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        # Fewer distinct vectors than labels is a result, and the scores show it.
        warnings.simplefilter("ignore", ConvergenceWarning)
        found = KMeans(len(set(gold)), n_init=STARTS, random_state=seed).fit_predict(vectors)
    return score_groups(gold, found)


def _tokens(text: str) -> list[str]:
    return _WORD.findall(text.lower()) or [""]


def tfidf_vectors(texts: Sequence[str]) -> Any:
    """Sparse unit rows over the 1,000 commonest terms, fitted on `texts` as in the paper."""
    require_extra("eval", "sklearn")
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(max_features=TFIDF_TERMS, analyzer=_tokens).fit_transform(texts)


def doc2vec_vectors(
    texts: Sequence[str], training: Iterable[str] | None = None, *, seed: int = 0
) -> np.ndarray:
    """Vectors inferred by a Doc2Vec of size 768 and window 5, and otherwise gensim's defaults.

    The paper trains it on the training set. Without `training` it learns from `texts`.
    """
    require_extra("eval", "gensim")
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    sources = texts if training is None else training
    corpus = [TaggedDocument(_tokens(text), [tag]) for tag, text in enumerate(sources)]
    commonest = max(Counter(word for document in corpus for word in document.words).values())
    model = Doc2Vec(
        corpus,
        vector_size=DOC2VEC_SIZE,
        window=DOC2VEC_WINDOW,
        min_count=min(5, commonest),  # a tiny corpus would have no vocabulary at all
        workers=1,  # more would make the result vary from run to run
        seed=seed,
    )
    return np.concatenate([_infer(model, _tokens(text)) for text in texts])


def _infer(model: Any, words: list[str]) -> np.ndarray:
    """gensim's `infer_vector`, but from zero: its own start differs in every Python process."""
    from gensim.models.doc2vec_inner import train_document_dm

    vector = np.zeros((1, model.vector_size), np.float32)
    scratch = np.zeros((2, model.vector_size), np.float32)
    frozen = {"learn_words": False, "learn_hidden": False, "doctags_lockf": np.ones(1, np.float32)}
    for rate in np.linspace(model.alpha, model.min_alpha, model.epochs):
        train_document_dm(model, words, [0], rate, *scratch, doctag_vectors=vector, **frozen)
    return vector
