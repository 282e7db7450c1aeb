"""The package as users install it, away from the checkout."""

import subprocess
import sys
import zipfile
from pathlib import Path

from support.typed import ESSAY

CHECKOUT = Path(__file__).parents[1]


def test_the_wheel_carries_the_model_and_does_the_main_job(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
        model = [entry for entry in wheel.infolist() if "/models/" in entry.filename]
    assert sum(entry.file_size for entry in model) < 35_000_000
    assert (tmp_path / "crosshead/web/static/draft.js").is_file()

    code = f"import crosshead as c; print(c.load().folder); print(c.outline({ESSAY!r}).render())"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.startswith(f"{tmp_path}/crosshead/models/english\n## "), done.stderr
