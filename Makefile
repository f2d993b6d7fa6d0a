PYTHON ?= python3
ENV := $(CURDIR)/.conda
export PATH := $(ENV)/bin:$(PATH)

.PHONY: demo test test-real-time test-virtual-time test-unit lint env

demo: env
	"$(ENV)/bin/lallo" demo

# Tests in real time mostly wait. The others fill those gaps, at the lowest priority.
REAL_TIME := tests/console tests/system tests/replay/test_session_command.py

test: env
	$(MAKE) --jobs=2 test-real-time test-virtual-time

test-real-time: env
	"$(ENV)/bin/python" -m pytest -q $(REAL_TIME)

test-virtual-time: env
	nice -n 19 "$(ENV)/bin/python" -m pytest -q -n 2 --dist worksteal $(addprefix --ignore=,$(REAL_TIME))

test-unit: env
	"$(ENV)/bin/python" -m pytest -n 2 tests/unit

lint: env
	"$(ENV)/bin/ruff" check .
	"$(ENV)/bin/ruff" format --check .
	"$(ENV)/bin/mypy"
	"$(ENV)/bin/lint-imports"

env: .conda/.lallo-installed

# PyPI's "yarp" is an unrelated package, so YARP comes from conda-forge. py-rattler stands in for conda.
.conda/.yarp-installed: environment.yml
	$(PYTHON) -m pip install --quiet --upgrade --target .conda-bootstrap py-rattler pyyaml
	PYTHONPATH=.conda-bootstrap $(PYTHON) tools/create_environment.py environment.yml .conda
	rm -r .conda-bootstrap
	touch $@

.conda/.lallo-installed: .conda/.yarp-installed pyproject.toml
	"$(ENV)/bin/python" -m pip install --quiet --no-compile --editable ".[vtl,dev]"
	@# Where Python may not write bytecode, each of a dozen modules would compile it at every start.
	@# A few libraries ship files that are not meant to compile, so failures are ignored.
	@"$(ENV)/bin/python" -m compileall -qq -j0 -x '/tests?/' "$(ENV)/lib/python3.13" src/lallo nodes msgs sim || true
	touch $@
