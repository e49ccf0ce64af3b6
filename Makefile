# Needs only Python 3.11 to 3.14. docs/development.md has the same steps as plain commands.

# DuckDB 1.5 and implicit have no wheels for a later Python, so take the first that fits.
FITS := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))'
CANDIDATES := python3 python3.14 python3.13 python3.12 python3.11
PYTHON ?= $(shell for python in $(CANDIDATES); do $$python $(FITS) 2>/dev/null && break; done; echo $$python)
SIZE ?= 10000

# Where each environment's programs are: playrec alone; with every tool; DuckDB 1.5 alone.
RUN := .venv/bin
DEV := .venv-dev/bin
DUCKDB1 := .venv-duckdb1/bin

# Packages are compiled as they are first imported. Some containers forbid keeping the result.
unexport PYTHONDONTWRITEBYTECODE

# The test processes already use every core, so an idle OpenMP thread must sleep, not spin.
pytest test-duckdb1: export OMP_WAIT_POLICY = passive

.PHONY: demo test pytest test-duckdb1 lint bench pins

demo: $(RUN)/.installed
	@$(RUN)/playrec demo
	@printf '\nFirst put playrec on your path: source $(RUN)/activate\n'

test:
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

pytest: $(DEV)/.installed $(DUCKDB1)/.installed
	PLAYREC_TEST_DUCKDB1_PYTHON="$(CURDIR)/$(DUCKDB1)/python" PLAYREC_TEST_INSTALL=1 \
		$(DEV)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -rfEs --durations 10

# The whole suite with DuckDB 1.5 in place of the pinned version.
test-duckdb1: $(DEV)/.installed $(DUCKDB1)/.installed
	PYTHONPATH="$$(echo "$(CURDIR)"/.venv-duckdb1/lib/*/site-packages)" \
		$(DEV)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -rfEs

lint: $(DEV)/.installed
	$(DEV)/ruff check
	$(DEV)/ruff format --check
	$(DEV)/mypy
	$(DEV)/lint-imports
	$(DEV)/sqlfluff lint sql migrations

bench: $(DEV)/.installed
	$(DEV)/python -m benchmarks --size $(SIZE) $(ARGS)

# Pins what pyproject.toml has gained; `make pins ARGS=--upgrade` moves every pin. Needs uv.
pins:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make pins" --quiet -o constraints.txt $(ARGS)

$(RUN)/.installed: PACKAGES = -c constraints.txt -e .
$(DEV)/.installed: PACKAGES = -c constraints.txt -e ".[test,bench,postgres]"
$(DUCKDB1)/.installed: PACKAGES = duckdb==1.5.6

%/bin/.installed: pyproject.toml constraints.txt Makefile
	@$(PYTHON) $(FITS) 2>/dev/null || \
		{ echo "playrec needs Python 3.11 to 3.14: install one, or name it with PYTHON=" >&2; exit 1; }
	@echo "Installing into $*, which can take a minute or two..."
	@test -x $*/bin/pip || $(PYTHON) -m venv $*
	@# uv installs several times as fast as pip.
	@$*/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt uv
	@$*/bin/uv pip install --quiet --python $*/bin/python $(PACKAGES)
	@touch $@
