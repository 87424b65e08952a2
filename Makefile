PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
BIOME := npx --yes @biomejs/biome@2.6.13

# Sphinx would not read a page again just because it warned, and a second build would then pass.
build = $(BIN)/jupyter-book build . --warningiserror --keep-going --builder $(1) \
	|| { rm -rf _build/.doctrees; exit 1; }

# uv installs in seconds, and pip in a minute or so. Without bytecode, builds take twice as long.
ifneq ($(shell command -v uv),)
INSTALL := uv pip install --python $(BIN)/python --compile-bytecode
else
INSTALL := $(BIN)/python -m pip install
endif

# The arrays are small and the notebooks run side by side, so threads only get in each other's way.
export OMP_NUM_THREADS ?= 1
export OPENBLAS_NUM_THREADS ?= 1

.PHONY: book test lab refresh lint pdf lock clean

book: $(READY)  ## Run the chapters and build the site
	$(call build,html)
	@echo "Open _build/html/index.html in a browser."

test: $(READY)  ## Test the package, every notebook and the site
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lab: $(READY)  ## Open the chapters in JupyterLab
	$(BIN)/jupyter lab chapters

refresh: $(READY)  ## Store new outputs in all the notebooks, or in those that NOTEBOOKS names
	$(BIN)/python -m lossbook.site.refresh $(NOTEBOOKS)

lint: $(READY)  ## Check style and types (the scripts and style sheets need Node)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cd lossbook/figures/interactive && $(BIOME) ci
	cd lossbook/site/theme && $(BIOME) ci

pdf: $(READY)  ## Typeset the book with XeLaTeX
	$(call build,pdflatex)
	! grep -E "Missing character|undefined references" _build/latex/lossbook.log
	@echo "Open _build/latex/lossbook.pdf."

lock:  ## Bring requirements.txt into line with pyproject.toml (needs uv)
	uv pip compile pyproject.toml --extra book --extra course --extra dev --universal \
		--python-version 3.15 --prerelease disallow --no-annotate --quiet \
		--custom-compile-command "make lock" --output-file requirements.txt

clean:  ## Delete what was built
	rm -rf _build dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Python 3.15 or newer is needed. Name one, as in: make PYTHON=python3.15")'
	$(PYTHON) -m venv $(VENV)

$(READY): requirements.txt pyproject.toml | $(BIN)/python
	$(INSTALL) --quiet --requirement requirements.txt --editable .
	@touch $@

include benchmarks/peers.mk
