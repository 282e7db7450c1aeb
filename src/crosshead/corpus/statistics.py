"""What a corpus's titles are like: Table 1 of the section-titles paper."""

import sqlite3
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

_HELD_TITLES = 100_000  # in memory; the rest wait on disk


@dataclass(frozen=True, slots=True)
class Statistics:
    sizes: dict[str, int]  # pairs in each split
    distinct_titles: float  # this and the next two in percent of all pairs
    unique_titles: float
    most_common_share: float
    most_common_title: str
    words_per_title: float
    dropped: dict[str, int]

    @property
    def total(self) -> int:
        return sum(self.sizes.values())

    def to_dict(self) -> dict[str, Any]:
        return {"total": self.total, **asdict(self)}

    def table(self) -> str:
        rows = [
            ("Total size", f"{self.total:,}"),
            *((f"{split.capitalize()} size", f"{size:,}") for split, size in self.sizes.items()),
            ("Distinct titles", f"{self.distinct_titles:.2f}%"),
            ("Unique titles", f"{self.unique_titles:.2f}%"),
            ("Most common title", f"{self.most_common_share:.2f}%"),
            ("Avg. words per title", f"{self.words_per_title:.2f}"),
        ]
        notes = {"Most common title": f"  {self.most_common_title}"}
        lines = [f"{name:<22}{value:>12}{notes.get(name, '')}" for name, value in rows]
        lines += [f"{'Left out':<22}{count:>12,}  {why}" for why, count in self.dropped.items()]
        return "\n".join(lines)


class TitleCounter:
    """Counts titles exactly, in flat memory: Wikipedia has millions of different ones."""

    def __init__(self, held: int = _HELD_TITLES) -> None:
        self._held = held
        self._recent: Counter[str] = Counter()
        self._words = 0
        self._store = sqlite3.connect("")  # a temporary file, which SQLite removes itself
        self._store.execute("CREATE TABLE counts (title TEXT PRIMARY KEY, n INT) WITHOUT ROWID")

    def add(self, title: str) -> None:
        self._recent[title] += 1
        self._words += len(title.split())
        if len(self._recent) >= self._held:
            self._store_recent()

    def statistics(self, sizes: dict[str, int], dropped: Counter[str]) -> Statistics:
        """Call it once at least one title has been added."""
        self._store_recent()
        query = "SELECT SUM(n), COUNT(*), SUM(n = 1) FROM counts"
        total, distinct, unique = self._store.execute(query).fetchone()
        query = "SELECT title, n FROM counts ORDER BY n DESC, title LIMIT 1"
        commonest, count = self._store.execute(query).fetchone()
        return Statistics(
            sizes,
            distinct_titles=100 * distinct / total,
            unique_titles=100 * unique / total,
            most_common_share=100 * count / total,
            most_common_title=commonest,
            words_per_title=self._words / total,
            dropped={why: count for why, count in sorted(dropped.items()) if count},
        )

    def close(self) -> None:
        self._store.close()

    def _store_recent(self) -> None:
        upsert = "INSERT INTO counts VALUES (?, ?) ON CONFLICT DO UPDATE SET n = n + excluded.n"
        with self._store:
            self._store.executemany(upsert, sorted(self._recent.items()))
        self._recent.clear()
