# Each target makes the environment that it needs.
PYTHON ?= python3
TORCH ?= torch==2.13.0
DATA ?= ../shared/data
RUNS ?= runs

BENCH = .venv/bin/python benchmarks
TRAIN = .venv/bin/crosshead train --preset bundled --resume --set validations=1 \
	--valid $(foreach name,wiki docs headlines,$(DATA)/$(name)/valid.jsonl.xz) data/*/valid.jsonl
TITLES = --set heads=titles --set batch_size=32 --set skip_ids=wikinews
DOCUMENTS = $(DATA)/docs/train.jsonl.xz $(DATA)/meetings/train.jsonl.xz \
	data/essays/train.jsonl data/talks/train.jsonl
OPENINGS = $(DATA)/wiki/train-openings.jsonl.xz $(DATA)/headlines/train.jsonl.xz \
	data/messages/train.jsonl data/news/train.jsonl

# Packages are compiled as they are first imported, which is quicker than compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test bench model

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
	$(BENCH)/titles.py --data $(DATA)
	$(BENCH)/boundaries.py --data $(DATA) --dips
	$(BENCH)/speed.py --data $(DATA)
	$(BENCH)/finetune.py --data $(DATA) --source react
	$(BENCH)/serve.py --data $(DATA)
	$(BENCH)/rouge.py --data $(DATA)
	$(BENCH)/meaning.py --data $(DATA)
	$(BENCH)/collection_quality.py role classify --data $(DATA) --doc2vec 1500
	$(BENCH)/collection_quality.py search --data $(DATA) --sections 600
	OMP_NUM_THREADS=1 $(BENCH)/collection_bertopic.py --data $(DATA) --characters 300
	$(BENCH)/collection_scale.py memory --every 100
	$(BENCH)/collection_scale.py cost --data $(DATA)

# The bundled model's recipe. Each stage can be stopped, and goes on where it was.
model: .venv/ready
	$(TRAIN) -o $(RUNS)/boundaries --train $(DATA)/wiki/train-[0-3].jsonl.xz $(DOCUMENTS) \
		--set heads=boundaries --set steps=4500 --set boundary_rows=8 --set learning_rate=0.002
	$(TRAIN) -o $(RUNS)/first --from $(RUNS)/boundaries $(TITLES) \
		--train $(DATA)/wiki/train-[0-3].jsonl.xz $(DOCUMENTS) $(OPENINGS) \
		--set steps=2600 --set short_share=0.85 --set learning_rate=0.001
	$(TRAIN) -o $(RUNS)/english --from $(RUNS)/first $(TITLES) \
		--train $(DATA)/wiki/train-3.jsonl.xz $(DOCUMENTS) $(OPENINGS) \
		--set steps=1600 --set short_share=0.4 --set learning_rate=0.0005 \
		--set vocabulary=0 --set seed=1

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q --disable-pip-version-check -e .
	touch $@

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q --disable-pip-version-check --no-compile -e '.[dev]' '$(TORCH)'
	touch $@
