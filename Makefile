VENV := .venv
RUNNERS := .tools/runners
UV := .tools/bin/uv
UV_PYTHON_OPTION := $(if $(PYTHON),--python "$(PYTHON)")
export UV_PROJECT_ENVIRONMENT := $(VENV)

# The recipe reads these from the environment, so that spaces and quotes in them survive.
export REPO BASE HEAD DATA JABREF ONLY

.PHONY: demo benchmark benchmark-server timings faults load reproduce test test-training lint redis

demo: $(VENV)/demo.installed redis
	@$(VENV)/bin/python -m scripts.demo --repo="$$REPO" --base="$$BASE" --head="$$HEAD"

faults load: $(VENV)/demo.installed redis
	@$(VENV)/bin/python -m scripts.$@

benchmark: $(VENV)/benchmark.installed
	@$(VENV)/bin/python -m scripts.benchmark $(OPTIONS)

benchmark-server: $(VENV)/benchmark.installed
	@$(VENV)/bin/python -m scripts.benchmark_server $(OPTIONS)

timings: $(VENV)/benchmark.installed redis
	@$(VENV)/bin/python -m scripts.timings

reproduce: $(VENV)/training.installed
	@$(VENV)/bin/tcid-train reproduce --papers="$$DATA" --jabref="$$JABREF" $${ONLY:+--only="$$ONLY"} --work=build/papers $(OPTIONS)

test: $(VENV)/test.installed redis $(RUNNERS)/node_modules
	@scripts/install-tool javac
	@scripts/install-tool chromedriver
	@scripts/install-tool nvim
	-@scripts/install-tool hx
	-@scripts/install-tool actionlint
	$(VENV)/bin/python -m pytest --ignore tests/training

# Separate from `test` and `lint`, because only this needs torch, whose Linux wheel requires gigabytes of CUDA libraries.
test-training: $(VENV)/training.installed
	$(VENV)/bin/mypy tcid training
	$(VENV)/bin/python -m pytest tests/training

lint: $(VENV)/test.installed | $(UV)
	$(UV) lock --check --quiet
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/lint-imports --no-cache
	$(VENV)/bin/mypy tcid bot

redis:
	@scripts/install-tool redis-server

$(RUNNERS)/node_modules: tests/runners/package.json tests/runners/package-lock.json
	@scripts/install-tool npm
	@echo "Installing Jest and Vitest into $(RUNNERS)/"
	@mkdir -p $(RUNNERS) && cp $^ $(RUNNERS)/
	@PATH="$(CURDIR)/.tools/bin:$$PATH" npm ci --prefix $(RUNNERS) --loglevel=error --no-audit --no-fund --ignore-scripts
	@touch $@

$(UV): scripts/uv-requirements.txt
	@scripts/install-uv

# uv selects the interpreter from .python-version, and replaces an environment that has another.
$(VENV)/demo.installed: EXTRAS := bot demo
$(VENV)/test.installed: EXTRAS := bot dev
$(VENV)/benchmark.installed: EXTRAS := bot demo benchmark
$(addprefix $(VENV)/,benchmark.installed demo.installed test.installed): pyproject.toml uv.lock .python-version | $(UV)
	@echo "Installing the extras $(EXTRAS) into $(VENV)/"
	@$(UV) sync --quiet --frozen --inexact $(UV_PYTHON_OPTION) $(addprefix --extra=,$(EXTRAS))
	@touch $@

# `uv pip`, constrained to the locked versions, because `uv sync` ignores UV_TORCH_BACKEND=cpu.
# triton (1 GB) is used only by torch.compile.
$(VENV)/training.installed: $(VENV)/test.installed | $(UV)
	@echo "Installing the extras train papers into $(VENV)/"
	@$(UV) export --quiet --frozen --all-extras --no-hashes --no-emit-project --output-file $(VENV)/constraints.txt
	@echo triton >$(VENV)/excludes.txt
	@$(UV) pip install --quiet --python $(VENV) --constraints $(VENV)/constraints.txt --excludes $(VENV)/excludes.txt --editable ".[train,papers]"
	@touch $@
