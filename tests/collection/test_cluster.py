import json
import random
from pathlib import Path

import lxml.html
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score, silhouette_score
from support.tickets import TEXTS, write_records

from crosshead.collection import grouping
from crosshead.collection.grouping import group_vectors, unit
from crosshead.collection.layout import lay_out
from crosshead.collection.naming import name_groups

BY_TOPIC = [list(range(start, start + 6)) for start in (0, 6, 12)]


@pytest.fixture
def cluster(run):
    """The groups of some texts, checked for what must hold of any grouping."""

    def cluster(texts, *options):
        result = run("cluster", write_records(Path("in.jsonl"), texts), "--json", *options)
        assert result.status == 0
        groups = json.loads(result.text)["clusters"]
        assert sorted(row for group in groups for row in group["members"]) == [*range(len(texts))]
        assert len({group["name"].strip().lower() for group in groups} - {""}) == len(groups)
        for group in groups:
            assert group["size"] == len(group["members"])
            assert set() < set(group["typical"]) <= set(group["members"])
        return groups

    return cluster


def members(groups):
    return [group["members"] for group in groups]


def blobs(sizes, seed=0):
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    points = rng.normal(size=(len(sizes), 48))[labels] + 0.6 * rng.normal(size=(len(labels), 48))
    return unit(points).astype(np.float32), labels


def test_finds_the_topics_and_names_each_for_its_own(cluster, model):
    groups = cluster(TEXTS)
    assert members(groups) == BY_TOPIC
    names = model.embed([group["name"] for group in groups])
    topics = model.embed([" ".join(TEXTS[row] for row in rows) for rows in BY_TOPIC])
    assert (names @ topics.T).argmax(1).tolist() == [0, 1, 2]


def test_neither_threads_nor_order_change_the_result(cluster):
    def named(texts, *options):
        return {g["name"]: {texts[row] for row in g["members"]} for g in cluster(texts, *options)}

    shuffled = random.Random(0).sample(TEXTS, len(TEXTS))
    assert named(TEXTS, "--threads", 1) == named(shuffled, "--threads", 2)


@pytest.mark.parametrize(
    ("texts", "options", "expected"),
    [
        ([], (), []),
        (TEXTS[:1], (), [[0]]),
        ([TEXTS[0], TEXTS[1], TEXTS[12]], (), [[0, 1], [2]]),
        (TEXTS[:1] * 4, (), [[0, 1, 2, 3]]),
        (TEXTS[:1] * 4, ("-k", 3), [[0, 1, 2, 3]]),
        (TEXTS[::6] * 2, (), [[0, 3], [1, 4], [2, 5]]),
        (["", " ", ""], (), [[0, 1, 2]]),
        (["", TEXTS[0], "", TEXTS[1]], (), [[0, 2], [1, 3]]),
        (["", TEXTS[0], "", TEXTS[12]], ("-k", 2), [[0, 2], [1, 3]]),
        (["", TEXTS[0]], ("-k", 1), [[0, 1]]),
        (["1", "22", "?"], ("-k", 3), [[0], [1], [2]]),
        (["Котката спи на дивана.", "Данъкът се плаща през април."], ("-k", 2), [[0], [1]]),
    ],
)
def test_few_alike_and_empty_texts(cluster, texts, options, expected):
    assert members(cluster(texts, *options, "--report", "map.html")) == expected


def test_one_empty_text_does_not_cost_a_group(cluster):
    groups = members(cluster([*TEXTS, ""], "-k", 3))
    assert sorted([row for row in rows if row < 18] for rows in groups) == BY_TOPIC


def test_role_space_gives_the_number_asked_for(cluster):
    assert len(cluster(TEXTS[::2], "-k", 4, "--space", "role")) == 4


def test_too_many_groups_asked_for(run):
    assert "too few different texts" in run("cluster", "--lines", "-k", 5, stdin="a\nb\n").err
    assert "from 1 to 1,000" in run("cluster", "--lines", "-k", 5000, stdin="a\n").err
    assert run("cluster", "-k", 0).status == 2


def test_groups_of_the_same_text_still_get_distinct_names(model):
    names = name_groups(model, TEXTS[:1], [[0]] * 9, None)
    assert len(set(names) - {""}) == 9


def test_the_listing_has_sizes_and_typical_members_but_no_control_characters(run):
    listing = run("cluster", "--lines", stdin="\x1b[2JRefund my card.\n" * 2).text
    assert "(2)\n" in listing
    assert "Refund my card." in listing
    assert "\x1b" not in listing


def test_the_report_is_offline_and_every_link_leads_somewhere(cluster):
    markup = '</title><script>alert("$x")</script><img src="x.png">'
    groups = cluster([*TEXTS[::2], markup], "--report", "map.html")
    page = lxml.html.fromstring(Path("map.html").read_bytes())
    assert not page.xpath("//script | //img | //link | //*[@src]")
    assert markup in page.xpath("//li[@id='r9']/p/text()")
    assert set(page.xpath("//@href")) <= {f"#{name}" for name in page.xpath("//@id")}
    assert page.xpath("//section/h2/text()") == [group["name"] for group in groups]
    assert len(page.xpath("//svg//circle")) == len(groups) + 10


@pytest.mark.parametrize("sizes", [[10, 10], [40, 8, 15, 5], [12] * 9, [200, 250, 150]])
def test_finds_the_number_of_groups(sizes):
    points, labels = blobs(sizes)
    assert adjusted_rand_score(labels, group_vectors(points)) == 1


def test_a_collection_larger_than_the_tree(monkeypatch):
    monkeypatch.setattr(grouping, "TREE_SIZE", 50)
    points, labels = blobs([100, 80, 120])
    assert adjusted_rand_score(labels, group_vectors(points)) == 1


@settings(max_examples=40)
@given(st.lists(st.integers(0, 11), min_size=1, max_size=30), st.integers(1, 14))
def test_as_many_groups_as_asked_even_where_every_distance_ties(axes, count):
    labels = group_vectors(np.eye(12, dtype=np.float32)[axes], count)
    assert len(set(labels)) == min(count, len(set(axes)))
    assert len(set(zip(axes, labels, strict=True))) == len(set(axes))


def test_the_linear_silhouette_is_scikit_learns():
    points, _ = blobs([20, 20])
    labels = np.append(np.arange(39) % 3, 3)
    expected = silhouette_score(points, labels, metric="cosine")
    assert grouping._silhouette(points, labels) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("count", [2, 20])
def test_bubbles_hold_their_members_and_do_not_overlap(count):
    sizes = [1 + number**2 % 17 for number in range(count)]
    points, labels = blobs(sizes)
    bubbles = lay_out([points[labels == label] for label in range(count)], sizes)
    touching = pdist([[bubble.radius] for bubble in bubbles], lambda a, b: a[0] + b[0])
    assert (pdist([bubble.centre for bubble in bubbles]) >= touching).all()
    for bubble in bubbles:
        assert np.linalg.norm(bubble.points - bubble.centre, axis=1).max() < bubble.radius
