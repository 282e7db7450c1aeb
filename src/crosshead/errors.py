"""Errors that a user can mend. The command line prints each as one line and exits with 1."""

import importlib.util


class CrossheadError(Exception):
    """Base of every error that a user can mend."""


class InputError(CrossheadError):
    """A file or record that cannot be read: says which, where, and why."""

    def __init__(self, source: object, cause: str, line: int | None = None) -> None:
        super().__init__(str(source), cause, line)
        self.source, self.cause, self.line = str(source), cause, line

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place}: {self.cause}"


class ModelError(CrossheadError):
    """A model folder that is missing, damaged, too new, or lacks the head that was asked for."""


def require_extra(extra: str, *modules: str) -> None:
    """Name the extra to install, if any of its top-level `modules` is missing."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise CrossheadError(
                f"this needs the [{extra}] extra ({module} is missing): "
                f"run pip install '.[{extra}]' in a clone of crosshead"
            )
