"""Plain text and Markdown as people type them, and outlines that need no model."""

import re

from hypothesis import strategies as st

from crosshead.document import Section
from crosshead.outlining.result import Outline

BEES = [
    "A honey bee colony has one queen, a few hundred drones and tens of thousands of workers. "
    "The queen lays up to two thousand eggs a day in spring. Young workers feed the larvae and "
    "build the wax comb, while older bees fly out for nectar and pollen.",
    "Beekeepers open each hive about once a week in summer. They look for eggs, which show that "
    "the queen is alive, and for signs that the colony is about to swarm. Honey is taken off in "
    "late summer, and the bees are left enough to last the winter.",
]
DATABASES = [
    "PostgreSQL keeps each table in files of fixed-size pages. An index lets the query planner "
    "find matching rows without reading the whole table. The default index is a B-tree, which "
    "serves equality and range conditions on a column.",
    "Every index slows down writes, because the database must update it with each inserted row. "
    "Run the slow query with EXPLAIN to see whether the planner uses the index. Drop the indexes "
    "that no query has touched for months, and vacuum the table afterwards.",
]
VOLCANOES = [
    "A volcano erupts when gas comes out of rising magma faster than it can escape. Runny basalt "
    "lets the gas go and pours out as lava flows. Sticky magma traps it, and the eruption throws "
    "ash many kilometres into the sky.",
    "Geologists watch a restless volcano for small earthquakes and for swelling of the ground. "
    "They also measure the sulphur in the gas above the crater. Together these signs often give "
    "the towns on the slopes several days to evacuate before an eruption.",
]
PARAGRAPHS = [*BEES, *DATABASES, *VOLCANOES]
ESSAY = "\n\n".join(PARAGRAPHS) + "\n"
WALL = " ".join(PARAGRAPHS)

# No line of these may have a heading put above it, but the first.
CONSTRUCTS = {
    "fence": "```python\nx = 1\n\n# not a heading\n\ny = 2\n```",
    "tilde fence": "~~~\none\n\n```\n\ntwo\n~~~",
    "table": "| Hive | Honey |\n|---|--:|\n| north | 12 kg |\n| south | 9 kg |",
    "loose list": "- first item\n\n  its second paragraph\n\n- second item\nwith a lazy line",
    "list with code": "1. Run this:\n\n   ```\n   make\n\n   make test\n   ```\n2. Wait.",
    "quotation": "> One thing.\n>\n> Another thing.\n\n> And a third.",
    "details": "<details>\n<summary>More</summary>\n\nHidden text.\n\nMore of it.\n\n</details>",
    "html table": "<table>\n<tr><td>\n\nA cell.\n\n</td></tr>\n</table>",
    "formula": "$$\na = b\n\nc = d\n$$",
    "container": ":::note\nMind this.\n\nAnd this.\n:::",
    "admonition": '!!! note "Mind"\n\n    Indented text.\n\n    More of it.',
    "template": "{% highlight sh %}\nls\n\npwd\n{% endhighlight %}",
    "bullets": "• one\n\n• two\n\n• three",
    "definition": "Drone\n\n: A male bee.",
}

_PARTS = [
    *PARAGRAPHS,
    *CONSTRUCTS.values(),
    "Trailing spaces stay 🐝  \nas does café.\t",
    "# Top",
    "### Deep ###",
    "Underlined\n----------",
    "***",
    "<!-- a comment -->",
    "[label]: https://example.org",
    "![logo](logo.png)",
]


@st.composite
def markdown_texts(draw):
    parts = draw(st.lists(st.sampled_from(_PARTS), min_size=1, max_size=10))
    gaps = st.sampled_from(["\n\n", "\n\n", "\n\n\n", "\n \n"])
    front = draw(st.sampled_from(["", "---\ntitle: Notes\n\ntags: [a]\n---\n", "\n"]))
    text = front + "".join(part + draw(gaps) for part in parts[:-1]) + parts[-1]
    text += draw(st.sampled_from(["", "\n"]))
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))


def cut_at(document, offsets, heading="New {}", level=2):
    """The outline with a generated section at each offset, and no other."""
    starts = sorted({0, *offsets})
    ends = [*starts[1:], len(document.source)]
    sections = tuple(
        Section(heading.format(n) if start in offsets else "", level, start, end, True, 0.5)
        for n, (start, end) in enumerate(zip(starts, ends, strict=True))
    )
    return Outline(document, "", sections)


def added_lines(before, after):
    """The lines that `after` has over `before`; fails unless it has all of those, in order."""
    wanted = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", before)[::-1]
    added = []
    for line in re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", after):
        if wanted and line == wanted[-1]:
            wanted.pop()
        else:
            added.append(line)
    assert not wanted, f"lost or changed: {wanted[-1]!r}"
    return added
