SHELL := bash
IN_ENV := . scripts/env.sh &&

.PHONY: setup setup-development demo test lint check-install lock

setup:
	@bash scripts/setup.sh

setup-development:
	@bash scripts/setup.sh --development

# INPUT reaches the shell through the environment, so that any file name is safe.
demo: setup
	@$(IN_ENV) python -m abc_perception.nodes.demo.run $${INPUT:+"$$INPUT"}

# Two processes, with a core each. test/lanes.py says which tests share a process.
test: setup-development
	@$(IN_ENV) OMP_NUM_THREADS=1 PYTHONPATH=$$PWD/test:$$PYTHONPATH \
		python -m pytest -p lanes --numprocesses 2 --dist loadgroup --durations 10

lint: setup-development
	@$(IN_ENV) ruff check . && ruff format --check . && mypy && lint-imports --no-cache

check-install: setup-development
	@bash scripts/check_install.sh
	@bash scripts/check_boards.sh

# Needs uv. The Kilted wheels are the same list as the Jazzy ones, with the next rclpy and one more build tool.
LOCK := uv pip compile --quiet --upgrade --universal --python-version 3.10 --generate-hashes --no-header --no-annotate
lock:
	$(LOCK) requirements/ros-wheels.in -o requirements/ros-wheels.txt
	$(LOCK) requirements/development.in -o requirements/development.txt
	cd requirements && { sed 's/==.*//' ros-wheels.in; printf '%s\n' ros-rclpy==9.1.2 ros-ament-cmake-ros-core; } |\
		$(LOCK) - -o kilted-wheels.txt
	$(LOCK) requirements/libraries.in -c requirements/ros-wheels.txt --no-emit-package numpy -o requirements/libraries.txt
