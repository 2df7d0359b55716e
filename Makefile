PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PIP := $(BIN)/python -m pip install --quiet --no-deps
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder
DEMO := runs/sample
DATA ?= $(MASKTWEEN_REFERENCE)/data
CPU_TORCH ?= --index-url https://download.pytorch.org/whl/cpu

.PHONY: run install test test-integration lint repro bench images lock

# Status 3 is a refusal, as when a new release only equals the champion: the demo goes on with that.
run: $(READY)
	@$(BIN)/masktween run || [ $$? -eq 3 ]
	@echo
	$(BIN)/masktween fill $(DEMO)/video/training/image_02/test-00 \
		--masks $(DEMO)/demo/keyframes.txt --boxes $(DEMO)/demo/boxes.csv \
		--model models:/masktween-refiner@champion --out runs/filled.txt
	$(BIN)/masktween score runs/filled.txt \
		--truth $(DEMO)/video/instances_txt/test-00.txt --skip $(DEMO)/demo/keyframes.txt

# The demo is this folder's own affair, whatever server the shell points at.
run: export MLFLOW_TRACKING_URI :=

install: $(READY)

test: $(READY)
	$(PYTEST)

test-integration: $(READY)
	$(PYTEST) -m "integration $(if $(BRIEF),and not lengthy)"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

repro: $(READY)
	$(BIN)/masktween sample --out data
	PATH="$(CURDIR)/$(BIN):$$PATH" dvc repro

# DATA holds kitti_mots/ and davis/. THESIS is a trained thesis-small, as a folder or a URI.
bench: $(READY)
	@[ -d "$(DATA)" ] || { echo "usage: make bench DATA=FOLDER [THESIS=MODEL]; see docs/results.md"; exit 2; }
	$(BIN)/python -m benchmarks.bench "$(DATA)" runs/bench $(if $(THESIS),--thesis "$(THESIS)")

# PYTORCH3D=given takes a wheel from infra/wheels/, and saves compiling it.
IMAGE ?= masktween
TAG ?= 0.1.0
BUILD ?= docker build
images:
	$(BUILD) -f infra/Dockerfile -t $(IMAGE):$(TAG) . \
		--build-arg TORCH_SOURCE="$(CPU_TORCH)" --build-arg PYTORCH3D=$(or $(PYTORCH3D),cpu)
	$(BUILD) -f infra/Dockerfile -t $(IMAGE)-cuda:$(TAG) . --build-arg PYTORCH3D=$(or $(PYTORCH3D),cuda)
	$(BUILD) -f infra/Dockerfile -t $(IMAGE)-serving:$(TAG) . \
		--build-arg TORCH_SOURCE="$(CPU_TORCH)" --build-arg PYTORCH3D=none --build-arg EXTRAS=serving

# Needs uv. It keeps the versions that are locked; add ARGS=--upgrade to move them.
lock:
	uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock $(ARGS)

# With CUDA=no, torch is the CPU's build, and the locked libraries that only CUDA needs are left out.
$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
ifeq ($(CUDA),no)
	$(PIP) $(CPU_TORCH) --constraint requirements.lock torch torchvision
	grep -Ev '^(cuda-|nvidia-|triton=)' requirements.lock > .venv/cpu.lock
	$(PIP) --requirement .venv/cpu.lock
else
	$(PIP) --requirement requirements.lock
endif
	$(PIP) --no-build-isolation --editable .
	touch $@
