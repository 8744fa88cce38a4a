# Formatting and linters. FILES narrows both targets to some files.

FILES ?= $(shell find . \( -name build -o -name .git \) -prune -o -type f -printf '%P\n')
C_FILES := $(filter %.c %.h,$(FILES))
SHELL_FILES = $(filter %.bats %.bash %.sh,$(FILES)) \
	$(shell grep -lE '^\#!(/usr)?/bin/(env )?(ba)?sh' $(filter-out %.c %.h %.md %.sh,$(FILES)) /dev/null)
TIDY_STAMPS := $(patsubst %.c,build/tidy/%.ok,$(filter %.c,$(FILES)))

.PHONY: lint lint-files lint-format lint-shell lint-python lint-script format

lint:
	@scripts/packages install build test lint
	@$(MAKE) lint-files
	@$(MAKE) WERROR=1 test-programs

lint-files: lint-format lint-shell lint-python lint-script $(TIDY_STAMPS)

lint-format:
	@$(if $(C_FILES),clang-format --dry-run -Werror $(C_FILES))

lint-shell:
	@$(if $(strip $(SHELL_FILES)),shellcheck -x $(sort $(SHELL_FILES)))

lint-python:
	@$(if $(filter %.py,$(FILES)),/usr/bin/python3 -m flake8 --max-line-length 100 $(filter %.py,$(FILES)))
	@$(if $(filter python/%,$(FILES)),/usr/bin/python3 -m mypy --strict --cache-dir build/mypy python)

# The page's files share one scope, so it is the type checker that knows which names are defined.
lint-script:
	@$(if $(filter %.js,$(FILES)),NODE_PATH=/usr/share/nodejs eslint -f unix $(filter %.js,$(FILES)))
	@$(if $(filter ui/page/%.js,$(FILES)),tsc -p ui/page)

build/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(FILES))
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(if $(filter %.bpf.c,$<),$(BPF_FLAGS),$(PROJECT_FLAGS) $(PYTHON_FLAGS)) 2>/dev/null
	@touch $@

format:
	@$(if $(C_FILES),clang-format -i $(C_FILES))
