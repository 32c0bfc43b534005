PYTHON ?= $(shell python3.11 -V >/dev/null 2>&1 && echo python3.11 || echo python3)
BIN := .venv/bin
NIGHTS := $(sort $(wildcard examples/pytorch/night-*.tar.xz))

export PATH := $(PATH):$(CURDIR)/.tools/bin
export NO_MKDOCS_2_WARNING := 1
export PIP_DISABLE_PIP_VERSION_CHECK := 1

has = command -v $(1) >/dev/null
# pip compiles the libraries, but not the source of an editable install.
install = $(BIN)/pip install --quiet --editable '$(1)' && $(BIN)/python -m compileall -q generator

.PHONY: demo test bench tools

demo: .venv/installed
	@for night in $(NIGHTS); do \
		$(BIN)/opboard ingest $$night --run $$(basename $$night .tar.xz) || exit; \
	done
	@$(BIN)/opboard history label night-1 example-1
	@$(BIN)/opboard history label night-3 example-2
	$(BIN)/opboard build
	@echo
	@echo "Open $(CURDIR)/site/index.html, or serve the site with live reload:"
	@echo "    . $(BIN)/activate && mkdocs serve"

test: tools .venv/installed-for-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest -n 2 $(PYTEST_ARGS)

# SECTIONS names what to measure, from those in benchmarks/run.py.
SECTIONS ?= targets commands pages
bench: .venv/installed-for-tests
	$(BIN)/python benchmarks/run.py $(SECTIONS)

# Fetches what can live in .tools, and says how to get the rest. Tests skip without their program.
tools:
	@$(call has,git) || { echo "The tests need git: apt-get install git"; exit 1; }
	@$(call has,chromium) || echo "Browser tests need Chromium: apt-get install chromium"
	@{ $(call has,weed) && $(call has,actionlint); } \
		|| { $(call has,micromamba) && mkdir -p .tools/conda-meta \
			&& micromamba install -q -y -p "$(CURDIR)/.tools" -c conda-forge seaweedfs actionlint; } \
		|| echo "S3 and workflow tests need weed (SeaweedFS) and actionlint: put them on PATH," \
			"or install micromamba (https://mamba.readthedocs.io) and run 'make tools'"
	@[ -d .tools/node_modules/axe-core ] \
		|| { $(call has,npm) && npm install --silent --no-save --prefix .tools axe-core@4; } \
		|| echo "Accessibility tests need axe-core: apt-get install npm, and run 'make tools'"

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "opboard needs Python 3.11 or later: make PYTHON=path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(call install,.)
	@touch $@

.venv/installed-for-tests: pyproject.toml | $(BIN)/pip
	$(call install,.[test])
	@touch .venv/installed $@
