# Each target makes the environment that it needs.
PYTHON ?= python3
TORCH ?= torch==2.13.0
DATA ?= ../shared/data
RUNS ?= runs

BENCH = .venv/bin/python benchmarks
TRAIN = .venv/bin/crosshead train --preset bundled --resume --set validations=1 \
	--valid $(foreach name,wiki docs headlines,$(DATA)/$(name)/valid.jsonl.xz)
DOCUMENTS = $(DATA)/wiki/train-[0-3].jsonl.xz $(DATA)/docs/train.jsonl.xz \
	$(DATA)/meetings/train.jsonl.xz data/essays/train.jsonl data/talks/train.jsonl
OPENINGS = $(DATA)/wiki/train-openings.jsonl.xz $(DATA)/headlines/train.jsonl.xz \
	data/messages/train.jsonl data/news/train.jsonl
BOUNDARIES = $(TRAIN) --train $(DOCUMENTS) --set heads=boundaries --set boundary_rows=8
TITLES = $(TRAIN) --train $(DOCUMENTS) $(OPENINGS) --set heads=titles --set batch_size=32 \
	--set skip_ids=wikinews
EDITED = $(TITLES) --set verdicts=data/verdicts/train.jsonl.xz
# The arguments of a stage: its folder, the one before it, and its settings.
stage = -o $(RUNS)/$1 $(if $2,--from $(RUNS)/$2) $(addprefix --set ,$3)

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
	$(BENCH)/blind_reading.py sheet --data $(DATA) --work $(RUNS)/blind
	$(BENCH)/hierarchy.py --data $(DATA) --work $(RUNS)/hierarchy
	$(BENCH)/finetune.py --data $(DATA)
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
	$(BOUNDARIES) $(call stage,cuts-1,,steps=4500 learning_rate=0.002)
	$(BOUNDARIES) $(call stage,cuts-2,cuts-1,steps=5000 learning_rate=0.0015 seed=1)
	$(TITLES) $(call stage,titles-1,cuts-2,steps=2600 learning_rate=0.001 short_share=0.85)
	$(TITLES) $(call stage,titles-2,titles-1,steps=1600 learning_rate=0.0005 short_share=0.4 \
		vocabulary=0 seed=1)
	$(TITLES) $(call stage,titles-3,titles-2,steps=1300 learning_rate=0.0008 short_share=1 \
		cool_down=0.1 vocabulary=0 seed=2)
	$(EDITED) $(call stage,titles-4,titles-3,steps=1500 learning_rate=0.0008 short_share=0.5 \
		judged_share=0.5 cool_down=0.5 vocabulary=0 seed=3)
	$(EDITED) $(call stage,titles-5,titles-4,steps=1200 learning_rate=0.0008 short_share=0.6 \
		judged_share=0.25 cool_down=0.1 vocabulary=0 seed=4)
	$(EDITED) $(call stage,english,titles-5,steps=1700 learning_rate=0.0009 short_share=0.3 \
		judged_share=0.5 cool_down=0.9 vocabulary=0 seed=5 batch_size=64)

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q --disable-pip-version-check -e .
	touch $@

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q --disable-pip-version-check --no-compile -e '.[dev]' '$(TORCH)'
	touch $@
