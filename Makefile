PYTHON ?= python3
# The full environment, and a small one with no torch that only builds the book.
VENV := .venv
BOOK_VENV := .venv-book
BIN := $(VENV)/bin
READY := $(VENV)/.ready
BOOK_READY := $(BOOK_VENV)/.ready
# Kernels and subprocesses must find the full environment's Python first.
export PATH := $(CURDIR)/$(BIN):$(PATH)
# Packages are installed uncompiled, to save time, so Python must keep what it compiles. Many
# containers forbid that, and every kernel would then compile torch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: book html test quick lint refresh seeds lab bench

book: $(BOOK_READY)
	$(BOOK_VENV)/bin/python -m tools.refresh --setup-only
	@$(MAKE) --no-print-directory html
	@echo "Open file://$(CURDIR)/_build/html/index.html"

# Always from clean: an incremental build would keep the widget script's old hash.
html: $(BOOK_READY)
	rm -rf _build
	$(BOOK_VENV)/bin/jupyter-book build . --quiet --warningiserror --keep-going

# A chapter's `claim` that fails is a note for a reader, and an error here.
test quick refresh: export LOSSES_STRICT := 1

# Two processes fill two cores, so neither starts threads or workers of its own unless a test asks.
# Files go in their own order, which has the long notebooks first and quick tests last.
PYTEST := OMP_NUM_THREADS=1 LOKY_MAX_CPU_COUNT=1 $(BIN)/pytest \
	--numprocesses 2 --dist loadfile --no-loadscope-reorder

test: html $(VENV)/.peers $(VENV)/.atlas
	$(PYTEST) --nbval --nbval-current-env

# The linters, and every test that runs no notebook and needs no built page, browser or install.
NOT_QUICK := tests/browser tests/install/test_install.py tests/book/test_site.py \
	tests/book/test_api_page.py tests/book/test_checks_can_fail.py
quick: lint $(VENV)/.peers $(VENV)/.atlas
	$(PYTEST) $(addprefix --ignore=,$(NOT_QUICK))

lint: $(READY) node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent lint

# All notebooks, or some: make refresh NOTEBOOKS=book/focal-loss.ipynb
refresh: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m tools.refresh $(NOTEBOOKS)

# Do the chapters' claims hold under other random streams? Stores nothing, and takes NOTEBOOKS too.
seeds: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m tools.refresh --seed 1 --seed 2 --seed 3 $(NOTEBOOKS)

# The settings make a saved notebook keep its widgets.
lab: $(READY)
	$(BIN)/jupyter lab --LabApp.app_settings_dir=tools/jupyterlab book/index.ipynb

# One of tests/benchmarks/bench_*.py: make bench OF=widgets
OF ?= losses
NEEDED_BY_losses := $(VENV)/.bench $(VENV)/.peers
NEEDED_BY_atlas := $(VENV)/.atlas
NEEDED_BY_readers := $(VENV)/.atlas
NEEDED_BY_screening := $(VENV)/.atlas
NEEDED_BY_widgets := html
bench: $(READY) $(NEEDED_BY_$(OF))
	$(BIN)/python -m tests.benchmarks.bench_$(OF)

CHECK_PYTHON = $(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "The pinned packages need Python 3.11 to 3.14: make PYTHON=python3.11 ...")'

# TORCH_INDEX names where to take another build of torch from, such as the one without CUDA.
# Git takes no settings from a clone, so this also turns on the diff that .gitattributes names.
$(READY): requirements.txt requirements-book.txt pyproject.toml
	@$(CHECK_PYTHON)
	$(PYTHON) -m venv $(VENV)
	$(if $(TORCH_INDEX),$(BIN)/python -m pip install --quiet --no-deps --index-url $(TORCH_INDEX) $(shell grep ^torch== $<))
	$(BIN)/python -m pip install --quiet --no-compile -r requirements.txt
	$(if $(wildcard .git),git config diff.notebook.textconv "$(PYTHON) tools/notebook_text.py")
	touch $@

$(BOOK_READY): requirements-book.txt
	@$(CHECK_PYTHON)
	$(PYTHON) -m venv $(BOOK_VENV)
	$(BOOK_VENV)/bin/python -m pip install --quiet --no-deps --no-compile -r $<
	touch $@

# Other libraries' losses, and data. Their own requirements would replace torch.
$(VENV)/.peers $(VENV)/.bench $(VENV)/.atlas: $(VENV)/.%: requirements-%.txt $(READY)
	$(BIN)/python -m pip install --quiet --no-deps -r $<
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
