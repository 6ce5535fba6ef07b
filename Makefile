PYTHON ?= python3
BIN := .venv/bin
# uv installs exactly what uv.lock says. It lives in .venv, so a fresh machine needs only Python.
SYNC := $(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode

.PHONY: demo test lint docs fuzz speed quality ranking terms categories unseen network translations alignment scale sweep spark annotation phrases review reranking models

demo: .venv/base
	@$(BIN)/phraseme discover --demo

# The demo compiles the kernels once, before the test processes would each compile them.
test: .venv/dev .venv/browser
	$(BIN)/phraseme discover --demo >/dev/null
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/dev
	$(BIN)/mkdocs build --strict

fuzz: .venv/dev
	$(BIN)/uv pip install --quiet --python $(BIN)/python "atheris>=3"
	for target in patterns tagged documents lexicons word-lists bitexts stored; do $(BIN)/python -m fuzz $$target || exit; done

speed quality ranking terms categories unseen network translations alignment scale sweep spark annotation phrases review reranking: .venv/dev
	$(BIN)/python -m benchmarks.$@

models: .venv/dev .venv/models
	$(BIN)/python -m training.taggers
	$(BIN)/python -m training.general
	$(BIN)/python -m training.packs --steps tagger statistics dictionary
	$(BIN)/python -m training.rankers
	$(BIN)/python -m training.idiomaticity
	$(BIN)/python -m training.networks
	$(BIN)/python -m training.literalness
	$(BIN)/python -m training.lists
	$(BIN)/python -m training.packs --steps expressions
	$(BIN)/python -m training.annotators
	$(BIN)/python -m training.terms

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

# Playwright's own Chromium, where the system has none. Without either, pytest says what it skipped.
.venv/browser: | .venv/dev
	@{ command -v "$${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome \
		|| $(BIN)/playwright install --no-shell chromium; } >/dev/null 2>&1 && touch $@ \
		|| echo "Chromium could not be installed, so the browser tests will be skipped."

.venv/base: uv.lock | $(BIN)/uv
	$(SYNC) --no-default-groups
	@touch $@

.venv/dev .venv/models: uv.lock | $(BIN)/uv
	$(SYNC) --group $(@F)
	@touch $@
