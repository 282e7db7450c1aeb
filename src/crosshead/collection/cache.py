"""The SQLite file in which search keeps what it has worked out, under keys made from content.

An entry never changes once written, and each write is one short transaction. So two runs at once
need no more than SQLite's own lock, and a killed run keeps whatever it had finished.
"""

import contextlib
import hashlib
import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from crosshead.errors import InputError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"Xhed")
KEEP_DAYS = 90

_WAIT_SECONDS = 60
_KEYS_A_QUERY = 500
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SCHEMA = (
    "CREATE TABLE entries (key BLOB PRIMARY KEY, used INTEGER, checksum INTEGER, value BLOB)",
    "CREATE INDEX entries_by_use ON entries (used)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)

log = logging.getLogger("crosshead")


def default_path() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()
    return Path(home, "crosshead", "search.sqlite")


def key_of(*parts: str | bytes) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="surrogatepass")
        digest.update(len(data).to_bytes(8) + data)
    return digest.digest()[:20]


class Cache:
    """Bytes under keys. Where the file fails, or `path` is None, it only stops remembering."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._today = int(time.time() // 86400)
        if path is not None:
            with self._surviving():
                self._refuse_foreign_file(path)
                self._connect(path)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        ageing: list[tuple[int, bytes]] = []
        if self._connection is None:
            return found
        with self._surviving():
            for start in range(0, len(keys), _KEYS_A_QUERY):
                some = keys[start : start + _KEYS_A_QUERY]
                query = f"SELECT * FROM entries WHERE key IN ({','.join('?' * len(some))})"
                for key, used, checksum, value in self._connection.execute(query, some).fetchall():
                    if isinstance(value, bytes) and zlib.crc32(value) == checksum:
                        found[key] = value
                        if used < self._today - KEEP_DAYS // 3:
                            ageing.append((self._today, key))
        self._write("UPDATE entries SET used = ? WHERE key = ?", ageing)
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        rows = [(key, self._today, zlib.crc32(value), value) for key, value in entries.items()]
        self._write("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)

    def forget_unused(self) -> None:
        self._write("DELETE FROM entries WHERE used < ?", [(self._today - KEEP_DAYS,)])

    def _write(self, statement: str, rows: Sequence[tuple[object, ...]]) -> None:
        if rows and self._connection is not None:
            with self._surviving(), self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                self._connection.executemany(statement, rows)

    @staticmethod
    def _refuse_foreign_file(path: Path) -> None:
        """Read the header ourselves, since SQLite says nothing about a damaged file."""
        if path == default_path() or not path.exists():
            return
        if path.is_file():
            with path.open("rb") as file:
                header = file.read(72)
            if not header or int.from_bytes(header[68:]) == APPLICATION_ID:
                return
        raise InputError(path, "is not a crosshead cache; name another file, or delete this one")

    def _connect(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)  # it holds the user's text
        self._connection = database = sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None)
        with database:
            database.execute("BEGIN IMMEDIATE")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                cause = (
                    f"has format version {version}, newer than this crosshead's {FORMAT_VERSION}"
                )
                raise InputError(path, f"{cause}; upgrade crosshead, or delete the file")
            if version < FORMAT_VERSION:
                database.execute("DROP TABLE IF EXISTS entries")
                for statement in _SCHEMA:
                    database.execute(statement)

    @contextlib.contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            self.close()
            raise
        except (sqlite3.Error, OSError) as error:
            self.close()
            if not (getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED and self._renew()):
                log.warning(f"{self._path}: cannot be used ({error}); going on without a cache")

    def _renew(self) -> bool:
        assert self._path is not None
        try:
            self._path.unlink(missing_ok=True)
            self._connect(self._path)
        except (sqlite3.Error, OSError):
            self.close()
            return False
        log.warning(f"{self._path}: the cache was damaged, and has been started anew")
        return True
