import io
import os
import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

import crosshead
from crosshead.cli import main

os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model():
    return crosshead.load()


@dataclass
class Run:
    status: int
    out: bytes
    err: str

    @property
    def text(self):
        return self.out.decode()


@pytest.fixture
def run(capsysbinary, monkeypatch):
    """Run the command in this process."""

    def run(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
        capsysbinary.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return Run(status, out, err.decode())

    return run
