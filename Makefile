PYTHON := .venv/bin/python
READY := .venv/.ready
TOOLS := .venv-lint
SOURCE := nucseg_algos nucseg plugins benchmarks tools training
PARALLEL := --numprocesses auto --maxprocesses 4

.PHONY: demo demo-fish test test-installs test-gui bundle reference pictures bench papers lint pipelines

demo: $(READY)
	@$(PYTHON) -m nucseg.demo --images "$$IMAGES" --spacing "$$SPACING"

demo-fish: $(READY)
	@$(PYTHON) -m nucseg.demo --fish

test: $(READY)
	$(PYTHON) -m pytest $(PARALLEL) --dist loadfile

test-installs: $(READY) .venv-stock/.ready .venv-cp5/.ready .venv-current/.ready
	.venv-current/bin/python -m pytest $(PARALLEL) tests/algos nucseg_algos
	$(PYTHON) -m pytest $(PARALLEL) tests/installs

test-gui: $(READY) .venv-gui/.ready
	$(PYTHON) -m pytest tests/gui

bundle: $(READY)
	$(PYTHON) -m tools.bundle dist

reference: $(READY)
	$(PYTHON) -m tools.module_reference

pictures: $(READY)
	$(PYTHON) -m tools.pictures
	$(PYTHON) -m nucseg.demo --fish
	cp "$$(ls -t demo-output/run*/SpotPositions.png | head -n 1)" docs/pictures/fish.png

bench: $(READY)
	@test -n "$$DATA" || { echo "Name the folder of labelled sets: make bench DATA=folder"; exit 2; }
	$(PYTHON) -m benchmarks "$$DATA" $(SETS)

papers: $(READY)
	$(PYTHON) -m benchmarks.papers --data "$$DATA" $(PARTS)

pipelines: $(READY)
	$(PYTHON) -m tools.pipelines

lint: $(TOOLS)/.ready
	$(TOOLS)/bin/ruff check .
	$(TOOLS)/bin/ruff format --check .
	$(TOOLS)/bin/mypy $(SOURCE)

%/.ready: setup.cfg tools/make_env.py tools/headless-overrides.txt
	@command -v python3 >/dev/null || { echo "Python is missing: sudo apt install python3 python3-venv"; exit 2; }
	@python3 tools/make_env.py $*
	@touch $@

$(TOOLS)/.ready: $(READY)
	.venv-uv/bin/uv venv --quiet --clear --python python3 $(TOOLS)
	.venv-uv/bin/uv pip install --quiet --python $(TOOLS) --editable ".[lint,test]"
	@touch $@
