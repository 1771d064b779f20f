PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

# Without bytecode, every command would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo quick test lint serve lock

install: $(INSTALLED)

# uv installs in seconds. pip is the fall-back, for indexes that only pip is set up for.
$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv \
		&& $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.lock -e . \
		|| $(BIN)/python -m pip install --quiet -r requirements.lock -e .
	$(BIN)/python -m compileall -q memory_hygiene flows tasks expectations
	touch $@

demo: $(INSTALLED)
	$(BIN)/memory-hygiene demo

# The tests that need no Prefect server and no browser, less the slow sweeps.
quick: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadgroup -m "not server and not browser and not slow"

test: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadgroup

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy memory_hygiene
	$(BIN)/lint-imports

serve: $(INSTALLED)
	$(BIN)/memory-hygiene serve

lock: $(INSTALLED)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --group dev \
		--no-annotate --no-header -o requirements.lock pyproject.toml
