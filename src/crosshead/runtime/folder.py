"""Opening a model folder: its config, and its files once they are known to be whole."""

import hashlib
import json
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from crosshead.errors import ModelError

if TYPE_CHECKING:
    from tokenizers import Tokenizer

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent.parent / "models" / "english"

# A network, with arrays in and out by name. In training, a torch module stands behind it.
Graph = Callable[..., dict[str, np.ndarray]]

_REMEDY = "copy or train the model again"


def checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            total = zlib.crc32(piece, total)
    return total


class ModelFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = _read_config(path)
        for name, facts in self.config["files"].items():
            if not (path / name).is_file():
                raise ModelError(f"{path / name}: is missing; {_REMEDY}")
            if (path / name).stat().st_size != facts["size"]:
                raise ModelError(f"{path / name}: is damaged (its size is wrong); {_REMEDY}")

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self.config, sort_keys=True).encode()).hexdigest()[:16]

    def has(self, name: str) -> bool:
        return name in self.config["files"]

    def file(self, name: str) -> Path:
        """The path of one of the model's files, checked against the config's checksum."""
        if not self.has(name):
            raise ModelError(f"{self.path / 'config.json'}: does not list {name}; {_REMEDY}")
        if checksum(self.path / name) != self.config["files"][name]["crc32"]:
            raise ModelError(f"{self.path / name}: is damaged (its checksum is wrong); {_REMEDY}")
        return self.path / name

    def array(self, name: str) -> np.ndarray:
        return self._open(name, lambda path: np.asarray(np.load(path, mmap_mode="r")))

    def json(self, name: str) -> Any:
        return self._open(name, lambda path: json.loads(path.read_bytes()))

    def tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        return self._open("tokenizer.json", lambda path: Tokenizer.from_file(str(path)))

    def graph(self, name: str) -> Graph:
        return self._open(f"{name}.onnx", open_graph)

    def _open(self, name: str, opener: Callable[[Path], Any]) -> Any:
        path = self.file(name)
        try:
            return opener(path)
        except Exception as error:  # the libraries' errors share no narrower base
            raise ModelError(f"{path}: cannot be loaded ({error}); {_REMEDY}") from error


def open_graph(path: Path) -> Graph:
    """Runs on the calling thread alone: cores go to whole texts, which divides work better."""
    # Without this, onnxruntime stores a device id as it loads, and reports to its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # a plan is kept for every new shape, without bound
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]

    def run(**inputs: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(names, session.run(names, inputs), strict=True))

    return run


def _read_config(folder: Path) -> dict[str, Any]:
    path = folder / "config.json"
    if not path.is_file():
        cause = "it has no config.json" if folder.is_dir() else "there is no such folder"
        raise ModelError(f"{folder}: is not a model ({cause}); name a folder that train wrote")
    try:
        config = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise ModelError(f"{path}: cannot be read ({error}); {_REMEDY}") from error
    version = config.get("format_version") if isinstance(config, dict) else None
    if not isinstance(version, int):
        raise ModelError(f"{path}: has no format_version; name a folder that train wrote")
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{path}: has format_version {version}, and this crosshead reads up to "
            f"{FORMAT_VERSION}; upgrade crosshead"
        )
    files = config.get("files")
    if not (
        isinstance(config.get("family"), str)
        and isinstance(config.get("postprocess"), list)
        and isinstance(files, dict)
        and all(isinstance(f, dict) and {"size", "crc32"} <= f.keys() for f in files.values())
    ):
        raise ModelError(f"{path}: lacks its family, postprocess or files; {_REMEDY}")
    return config
