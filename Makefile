PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test services services-stop schemas constraints

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt \
		--editable . --group dev
	touch $@

demo: install
	$(BIN)/python examples/draw_pictures.py .demo
	$(BIN)/artjury evaluate .demo

test: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile

services: install
	@$(BIN)/python -m artjury_loadtest.services start

services-stop: install
	@$(BIN)/python -m artjury_loadtest.services stop

# Rewrites what is generated from the code: contracts/schemas and the reference tables in docs.
schemas: install
	$(BIN)/python -m tests.generated

constraints:
	$(BIN)/uv pip compile pyproject.toml --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt
