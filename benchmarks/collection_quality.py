"""How good the vectors are for grouping by role, for search, and for classifying.

    python benchmarks/collection_quality.py role|search|classify --data DIR [--split valid]

Each prints a Markdown table. The baseline "untrained MiniLM" is all-MiniLM-L6-v2 as published:
float32, the mean of its states, on the first 256 tokens.
"""

import argparse
import random
import time
from pathlib import Path

import numpy as np

import crosshead
from crosshead.collection.cache import Cache
from crosshead.collection.index import Indexer
from crosshead.collection.passages import Passage
from crosshead.collection.search import Ranker
from crosshead.corpus.examples import read_examples, read_pairs
from crosshead.evaluation import clustering

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
LEAST_SIZE = 20
LABELS = 10
DRAWS = 20


def print_table(header, rows):
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(f'{c:.1f}' if isinstance(c, float) else str(c) for c in cells)} |")
    print(flush=True)


def sample_sections(path, count):
    """(article, section) for the sections that have a heading, of articles drawn at random."""
    articles = list(read_examples(path))
    random.Random(0).shuffle(articles)
    return [(a, part) for a in articles for part in a.parts if part.heading and part.text][:count]


def minilm_vectors(texts):
    import torch
    from transformers import AutoModel

    from crosshead.networks.hub import load_pretrained

    tokenizer, network = load_pretrained(MINILM, AutoModel)
    rows = []
    with torch.inference_mode():
        for text in texts:
            inputs = tokenizer(text, truncation=True, max_length=256, return_tensors="pt")
            rows.append(network(**inputs).last_hidden_state[0].mean(0))
    return torch.nn.functional.normalize(torch.stack(rows)).numpy()


def common_titles(options):
    pairs = read_pairs(options.data / "wiki" / f"{options.split}.jsonl.xz")
    texts, titles = clustering.gold_groups(pairs, LEAST_SIZE)
    print(f"{len(texts):,} sections under {len(set(titles))} titles, wiki/{options.split}\n")
    return texts, np.array(titles)


def baseline(options, name, make):
    """A baseline's vectors, which no model changes, kept in --keep DIR if that is given."""
    if options.keep is None:
        return make()
    path = options.keep / f"{name}-{options.split}.npy"
    if not path.exists():
        options.keep.mkdir(parents=True, exist_ok=True)
        np.save(path, make())
    return np.load(path)


def role(options, model):
    texts, titles = common_titles(options)
    training = sample_sections(options.data / "wiki" / "train-0.jsonl.xz", options.doc2vec)
    systems = {
        "TF-IDF": clustering.tfidf_vectors(texts),
        "Doc2Vec": baseline(
            options,
            f"doc2vec-{options.doc2vec}",
            lambda: clustering.doc2vec_vectors(texts, [part.text for _, part in training]),
        ),
        "untrained MiniLM": baseline(options, "minilm", lambda: minilm_vectors(texts)),
        "role vectors": model.embed(texts, "role"),
    }
    rows = []
    for name, vectors in systems.items():
        scores = [clustering.score_vectors(vectors, titles, seed=seed) for seed in range(3)]
        rows.append([name, *(100 * np.mean(scores, 0)).tolist()])
    print_table(["Vectors", "Homogeneity", "Completeness", "V-measure", "ARI"], rows)


def classify(options, model):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import accuracy_score, f1_score

    from crosshead.integrations.sklearn import SectionEmbedder

    texts, titles = common_titles(options)
    both = SectionEmbedder("both", options.model).transform(texts)
    width = model.embed([], "role").shape[1]
    systems = {
        "TF-IDF": TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(texts),
        "untrained MiniLM": baseline(options, "minilm", lambda: minilm_vectors(texts)),
        '`SectionEmbedder("role")`': both[:, :width] * 2**0.5,
        '`SectionEmbedder("both")`': both,
    }
    rows = []
    for name, vectors in systems.items():
        rng, scores = np.random.default_rng(0), []
        for _ in range(DRAWS):
            labelled = np.zeros(len(texts), bool)
            for title in np.unique(titles):
                labelled[rng.choice(np.flatnonzero(titles == title), LABELS, replace=False)] = True
            fitted = LogisticRegression(C=10).fit(vectors[labelled], titles[labelled])
            truth, guess = titles[~labelled], fitted.predict(vectors[~labelled])
            scores.append([accuracy_score(truth, guess), f1_score(truth, guess, average="macro")])
        rows.append([name, *(100 * np.mean(scores, 0)).tolist()])
    print_table(["Vectors", "Accuracy", "Macro F1"], rows)


def mean_reciprocal_rank(scores):
    """Query i is after section i. A tie counts against it."""
    return 100 * float(np.mean(1 / (scores >= scores.diagonal()[:, None]).sum(1)))


def search(options, model):
    columns = {}
    for corpus in ("wiki", "docs"):
        path = options.data / corpus / f"{options.split}.jsonl.xz"
        sections = sample_sections(path, options.sections)
        # The index holds the text alone: with titles and headings in it there is nothing to find.
        texts = [part.text for _, part in sections]
        queries = [f"{article.title} {part.heading}" for article, part in sections]
        passages = [Passage(corpus, 1, text) for text in texts]
        ranker = Ranker(Indexer(model, "topic", Cache(None)).entries(passages))
        asked = model.embed(queries)
        by_words = np.array([ranker.bm25.scores(query) for query in queries])
        systems = {"BM25": by_words}
        if options.split == "test":
            systems["untrained MiniLM"] = minilm_vectors(queries) @ minilm_vectors(texts).T
            systems["topic vectors"] = asked @ model.embed(texts).T
        else:  # for choosing search.WORDS_SHARE
            by_meaning = np.array([ranker.by_meaning(vector) for vector in asked])
            for share in np.linspace(0, 0.7, 8):
                systems[f"words {share:.1f}"] = share * by_words + (1 - share) * by_meaning
        systems["`search`"] = np.array(list(map(ranker.by_both, queries, asked)))
        column = f"{corpus}/{options.split}, {len(texts):,} sections"
        columns[column] = [mean_reciprocal_rank(scores) for scores in systems.values()]
    print_table(["MRR × 100", *columns], zip(systems, *columns.values(), strict=True))


def main():
    figures = {"role": role, "search": search, "classify": classify}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("figures", nargs="+", choices=figures)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--sections", type=int, help="search among a sample of this many")
    parser.add_argument("--doc2vec", type=int, default=3000, help="sections that it trains on")
    parser.add_argument("--keep", type=Path, help="a folder for the baselines' vectors")
    options = parser.parse_args()
    for figure in options.figures:
        figures[figure](options, crosshead.load(options.model))
    print(f"{time.process_time():.0f} s of processor time")


if __name__ == "__main__":
    main()
