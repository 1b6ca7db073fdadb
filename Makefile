PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
export HF_HUB_DISABLE_TELEMETRY := 1
export HF_HUB_DISABLE_UPDATE_CHECK := 1

.PHONY: demo test quick lint bench agentdojo pins

demo: .venv/.local
	$(BIN)/corridor demo $(ARGS)

test: .venv/.dev
	@$(BIN)/python -m compileall -q src
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

quick:
	@$(MAKE) test ARGS='-m "not slow and not real_model" $(ARGS)'

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev .venv-peers/.installed
	$(BIN)/python -m benchmarks.speed $(ARGS)

.venv-peers/.installed: benchmarks/speed/peers-requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip --disable-pip-version-check install --quiet --requirement $<
	@touch $@

agentdojo: .venv-agentdojo/.installed
	@LANGSMITH_TRACING=false .venv-agentdojo/bin/python benchmarks/agentdojo $(ARGS)

.venv-agentdojo/.installed: benchmarks/agentdojo/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv-agentdojo
	.venv-agentdojo/bin/python -m pip --disable-pip-version-check install --quiet --requirement $< --editable .
	@touch $@

# The last numpy for Python 3.11 has no wheel for 3.15.
pins: .venv/.dev
	$(PIP) freeze --exclude-editable | sed '/^numpy==/s/$$/; python_version < "3.15"/' > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Corridor needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# One stamp for each extra that has been installed.
.venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) install --quiet --constraint constraints.txt --editable ".[$*]"
	@touch $@
