"""Grouping and naming sections, beside BERTopic (pip install bertopic) at its defaults.

    python benchmarks/collection_bertopic.py --data DIR [--sections 5000] [--keep DIR]

Times are processor seconds from texts to named groups, with imports left out. Run it with
OMP_NUM_THREADS=1 so that no waiting thread is counted.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from collection_quality import MINILM, print_table, sample_sections

import crosshead
from crosshead.collection.clustering import cluster
from crosshead.evaluation.clustering import score_groups

NAMES_SHOWN = 12


def with_crosshead(texts, folder):
    began = time.process_time()
    clusters = cluster(crosshead.load(folder, threads=1), texts).clusters
    names = {row: group.name for group in clusters for row in group.ranked}
    return [names[row] for row in range(len(texts))], time.process_time() - began


def with_bertopic(texts):
    """The name of each text's group, then the same with its outliers put into groups."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer
    from umap import UMAP

    began = time.process_time()
    vectors = SentenceTransformer(MINILM).encode(texts)
    # BERTopic's own settings, with a seed.
    umap = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    peer = BERTopic(umap_model=umap, embedding_model=MINILM)
    topics, _ = peer.fit_transform(texts, vectors)
    seconds = time.process_time() - began
    placed = topics
    if -1 in topics:
        placed = peer.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
    return *([peer.topic_labels_[topic] for topic in found] for found in (topics, placed)), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sections", type=int, default=5000)
    parser.add_argument("--characters", type=int, help="give both only each section's opening")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder for BERTopic's result and time")
    options = parser.parse_args()
    sections = sample_sections(options.data / "wiki" / "test.jsonl.xz", options.sections)
    texts = [part.text[: options.characters] for _, part in sections]

    kept = options.keep and options.keep / f"bertopic-{len(texts)}-{options.characters}.json"
    peer = json.loads(kept.read_text()) if kept and kept.exists() else with_bertopic(texts)
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(peer))
    theirs, placed, their_seconds = peer
    ours, seconds = with_crosshead(texts, options.model)

    golds = ([a.id for a, _ in sections], [part.heading.lower() for _, part in sections])
    systems = {
        "`cluster`": (ours, f"{seconds:.0f}"),
        "BERTopic": (theirs, f"{their_seconds:.0f}"),
        "BERTopic, outliers placed": (placed, ""),
    }
    print_table(
        [
            f"{len(texts):,} sections",
            "Groups",
            "V-measure, articles",
            "V-measure, headings",
            "CPU s",
        ],
        [
            [name, len(set(found)), *(100 * score_groups(g, found).v_measure for g in golds), took]
            for name, (found, took) in systems.items()
        ],
    )
    shared = Counter(pair for pair in zip(ours, theirs, strict=True) if pair[1][:2] != "-1")
    print_table(
        ["`cluster`", "BERTopic", "Sections in both"],
        [[our, f"`{their}`", size] for (our, their), size in shared.most_common(NAMES_SHOWN)],
    )


if __name__ == "__main__":
    main()
