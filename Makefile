PYTHON ?= python3
VENV ?= .venv
LOWEST := $(VENV)-lowest
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test test-slow test-lowest lint reference

# Audit the example comments, and choose a moderator. The reports are in run/.
demo: $(VENV)/installed
	$(BIN)/fairhearing audit examples/comments.csv --by community --out run --replace
	$(BIN)/fairhearing choose run -m toxicity --truth harmful --budget 20%

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# The tests that need PyTorch or a chat model.
test-slow: $(VENV)/installed-dev $(VENV)/installed-torch
	$(BIN)/pytest -m slow

# The fast tests again, on the lowest version of each dependency that pyproject.toml allows.
test-lowest: $(VENV)/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip compile --quiet pyproject.toml --extra cluster --resolution lowest-direct \
		--python $(LOWEST) --output-file $(LOWEST)/pins.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --constraint $(LOWEST)/pins.txt --editable ".[dev]"
	$(LOWEST)/$(notdir $(BIN))/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Write docs/reference again from the source.
reference: $(VENV)/installed
	$(BIN)/python docs/reference/build.py

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
