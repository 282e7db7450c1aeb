"""What `crosshead evaluate` does: models are run on test data, and every head is scored."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import crosshead
from crosshead.corpus.examples import Article, Pair, read_examples
from crosshead.corpus.shapes import pairs_of
from crosshead.corpus.sources import as_files
from crosshead.errors import CrossheadError, InputError, require_extra
from crosshead.evaluation import boundaries, clustering
from crosshead.evaluation.analysis import measure_targets
from crosshead.evaluation.baselines import even_cuts, text_tiling
from crosshead.evaluation.inputs import check_titled, name_of
from crosshead.evaluation.results import Boundaries, Clustering, Results
from crosshead.evaluation.scoring import Scoring, distinct_names
from crosshead.evaluation.signature import signature
from crosshead.evaluation.statistics import interval
from crosshead.evaluation.titles import TitleScores, score_titles
from crosshead.progress import progress_bar
from crosshead.runtime.folder import BUNDLED, ModelFolder
from crosshead.runtime.writer import Style, open_writer

if TYPE_CHECKING:
    from crosshead.model import Model

_BASELINES = ("TF-IDF", "Doc2Vec", "TextTiling", "even cuts", "no cuts")
_TEXTS_AT_ONCE = 256

log = logging.getLogger("crosshead")


@dataclass(frozen=True, kw_only=True)
class Plan(Scoring):
    only: Sequence[str] = ()  # of "titles", "clustering" and "boundaries"; none means all
    style: Style | None = None  # None: "headline" under the two news protocols, else "heading"
    layout: str = "joined"
    least_cluster_size: int = 20
    baselines: bool = True
    encoder: str | None = None  # the one that training began with
    doc2vec_training: Sequence[Path] = ()


@dataclass(frozen=True)
class _Data:
    name: str
    pairs: list[Pair]
    articles: list[Article]
    by_file: dict[str, slice]


def evaluate(paths: Sequence[Path], folders: Sequence[Path | None], plan: Plan) -> Results:
    """Run each test that the data allows. The first model is tested against the others."""
    require_extra("eval", "scipy", "sklearn")
    data = _read(paths)
    if not data.pairs and not any(map(_has_boundary, data.articles)):
        raise InputError(data.name, "has no titles or headings to score against; name test data")
    names = distinct_names((str(folder or "bundled") for folder in folders), _BASELINES)
    models = {
        name: crosshead.load(folder, threads=plan.threads)
        for name, folder in zip(names, folders, strict=True)
    }

    def run(name: str, test: Callable[[_Data, Mapping[str, "Model"], Plan], Any]) -> Any:
        try:
            return test(data, models, plan) if name in plan.only or not plan.only else None
        except _Unfit as lack:
            if plan.only:
                raise InputError(data.name, f"cannot test {name}: {lack}") from None
            log.info(f"{name} not tested: {lack}")
            return None

    return Results(
        data.name,
        run("titles", _test_titles),
        data.by_file if len(data.by_file) > 1 else {},
        run("clustering", _test_clustering),
        run("boundaries", _test_boundaries),
    )


class _Unfit(Exception):
    """The data has nothing for a test to measure."""


def _has_boundary(article: Article) -> bool:
    return sum(bool(part.text.strip()) for part in article.parts) > 1


def _read(paths: Sequence[Path]) -> _Data:
    pairs: list[Pair] = []
    articles, by_file = [], {}
    paths = list(dict.fromkeys(paths))
    with as_files(paths) as files:
        for path, file in zip(paths, files, strict=True):
            examples = list(read_examples(file, split="test"))
            found = [pair for example in examples for pair in pairs_of(example)]
            check_titled(found, path)
            articles += [example for example in examples if isinstance(example, Article)]
            if found:
                by_file[name_of(path)] = slice(len(pairs), len(pairs) + len(found))
            pairs += found
    return _Data(", ".join(map(name_of, paths)), pairs, articles, by_file)


def _in_batches(work: Callable[[list[str]], Any], texts: list[str], doing: str) -> list[Any]:
    done: list[Any] = []
    with progress_bar(doing) as progress:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            done.extend(work(texts[start : start + _TEXTS_AT_ONCE]))
            progress(len(done), len(texts))
    return done


def _titler(model: "Model", plan: Plan) -> Callable[[list[str]], list[str]]:
    style = plan.style or ("heading" if plan.protocol == "default" else "headline")

    def usual(texts: list[str]) -> list[str]:
        return model.title(texts, style=style)

    if plan.protocol != "duc":
        return usual
    # Recall rewards length, so ABS's papers keep it from ending before the byte limit.
    return getattr(open_writer(ModelFolder(model.folder)), "write_for_duc", usual)


def _test_titles(data: _Data, models: Mapping[str, "Model"], plan: Plan) -> TitleScores:
    if not data.pairs:
        raise _Unfit("no text has a title or heading")
    meaning = plan.meaning_scorer()  # first, so that a failed download wastes no work
    texts = [pair.text for pair in data.pairs]
    outputs = {
        name: _in_batches(_titler(model, plan), texts, "Writing titles")
        for name, model in models.items()
    }
    folder = ModelFolder(next(iter(models.values())).folder)
    tokenizer = (folder if folder.has("tokenizer.json") else ModelFolder(BUNDLED)).tokenizer()
    targets = measure_targets(data.pairs, tokenizer)
    return score_titles(outputs, data.pairs, plan.protocol, meaning, targets)


def _test_clustering(data: _Data, models: Mapping[str, "Model"], plan: Plan) -> Clustering:
    texts, gold = clustering.gold_groups(data.pairs, plan.least_cluster_size)
    if len(set(gold)) < 2:
        raise _Unfit(
            f"fewer than two titles occur {plan.least_cluster_size} times; "
            "lower --least-cluster-size"
        )
    vectors: dict[str, Any] = {
        name: np.array(_in_batches(partial(model.embed, space="role"), texts, "Embedding"))
        for name, model in models.items()
    }
    trained_on = None
    if plan.baselines:
        trained_on = "train" if plan.doc2vec_training else "test"
        vectors["TF-IDF"] = clustering.tfidf_vectors(texts)
        vectors["Doc2Vec"] = clustering.doc2vec_vectors(texts, _doc2vec_corpus(plan))
        vectors |= _before_training(next(iter(models.values())), texts, plan)
    return Clustering(
        len(texts),
        len(set(gold)),
        {name: clustering.score_vectors(rows, gold) for name, rows in vectors.items()},
        signature(
            "clustering",
            method="k-means",
            starts=clustering.STARTS,
            seed=0,
            least=plan.least_cluster_size,
            doc2vec=trained_on,
        ),
    )


def _doc2vec_corpus(plan: Plan) -> list[str] | None:
    examples = (example for path in plan.doc2vec_training for example in read_examples(path))
    return [pair.text for example in examples for pair in pairs_of(example)] or None


def _before_training(model: "Model", texts: list[str], plan: Plan) -> dict[str, np.ndarray]:
    """Nothing is downloaded unless it was asked for by name."""
    config = ModelFolder(model.folder).config
    name = plan.encoder or config.get("base_encoder") or config.get("settings", {}).get("encoder")
    if not name:
        return {}
    try:
        require_extra("train", "torch", "transformers")
        from crosshead.networks.hub import use_threads
        from crosshead.networks.untrained import untrained_vectors

        use_threads(plan.threads)
        found = untrained_vectors(name, texts, fetch=plan.encoder is not None)
    except CrossheadError:
        if plan.encoder:
            raise
        log.info(f"the untrained encoder is left out; for it, pass --encoder {name}")
        return {}
    return {f"untrained encoder, {pooling}": rows for pooling, rows in found.items()}


def _section_starts(model: "Model", text: str) -> list[int]:
    return [section.start for section in model.outline(text).sections]


def _test_boundaries(data: _Data, models: Mapping[str, "Model"], plan: Plan) -> Boundaries:
    laid_out = (boundaries.lay_out(article, plan.layout) for article in data.articles)
    documents = [document for document in laid_out if len(document.starts) > 1]
    if all(len(document.lengths) == 1 for document in documents):
        raise _Unfit("there is no document of several sections")
    segmenters: dict[str, boundaries.Segmenter] = {
        name: partial(_section_starts, model) for name, model in models.items()
    }
    if plan.baselines:
        size = sum(len(d.text) for d in documents) / sum(len(d.lengths) for d in documents)
        segmenters["TextTiling"] = text_tiling
        segmenters["even cuts"] = partial(even_cuts, section_size=size)
        segmenters["no cuts"] = lambda text: []
    rows: dict[str, list[boundaries.BoundaryScores]] = {name: [] for name in segmenters}
    with progress_bar("Finding sections") as progress:
        for done, document in enumerate(documents, 1):
            for name, segmenter in segmenters.items():
                rows[name].append(boundaries.score_document(document, segmenter(document.text)))
            progress(done, len(documents))
    measures = boundaries.BoundaryScores._fields
    return Boundaries(
        len(documents),
        {name: boundaries.mean_scores(scores) for name, scores in rows.items()},
        {
            name: dict(zip(measures, map(interval, np.transpose(scores)), strict=True))
            for name, scores in rows.items()
        },
        signature(
            "boundaries", layout=plan.layout, unit="sentence", k="half-mean", over="documents"
        ),
    )
