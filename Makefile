# Each target makes the environment that it needs.
PYTHON ?= python3
TORCH ?= torch==2.13.0
DATA ?= ../shared/data

# Packages are compiled as they are first imported, which is quicker than compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test bench

demo: .venv-demo/ready
	.venv-demo/bin/crosshead outline examples/essay.txt

test: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/pytest -q

bench: .venv/ready
	.venv/bin/pip install -q -e '.[bench]' '$(TORCH)'
	.venv/bin/python benchmarks/titles.py --data $(DATA)
	.venv/bin/python benchmarks/boundaries.py --data $(DATA)
	.venv/bin/python benchmarks/speed.py --data $(DATA)

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q --disable-pip-version-check -e .
	touch $@

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q --disable-pip-version-check --no-compile -e '.[dev]' '$(TORCH)'
	touch $@
