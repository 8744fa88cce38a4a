# make install, make uninstall   below PREFIX, staged in DESTDIR; PROGRAM names the command
# make man                       the manual pages, in $(BUILD)/man
# make dist, make deb            a source tarball and a Debian package, in DIST_DIR
# make arm64                     build/arm64/perf, linked with Debian's arm64 libraries
# make distcheck                 build and use the package, the tarball, a clone and the arm64 program

PREFIX ?= /usr/local
PROGRAM ?= perf
DIST_DIR ?= build
BASH_COMPLETION_DIR ?= $(PREFIX)/share/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(PREFIX)/share/zsh/site-functions
SYSTEMD_UNIT_DIR ?= $(PREFIX)/lib/systemd/system
VERSION := $(shell sed -n 's/^\#define PERF_NG_VERSION "\(.*\)"/\1/p' util/base/version.h)

MAN_DIR := $(BUILD)/man/$(PROGRAM)
MAN1_PAGES := $(patsubst Documentation/perf%.md,$(PROGRAM)%.1,$(wildcard Documentation/perf.md Documentation/perf-*.md))
MAN7_PAGES := $(PROGRAM)-browser.7 $(PROGRAM)-continuous-profiling.7 $(PROGRAM)-events.7
PAGE_INPUTS := packaging/render-page util/base/version.h
DIST_FILES := $(wildcard Makefile LICENSE* *.md *.c *.h .ci .clang-* .eslintrc.json .gitignore .shellcheckrc) \
	Documentation make packaging python scripts tests ui util

# Under another name, the pages and completions follow it, and 'perf' gets a directory of its own.
RENAME = sed -E 's/^(complete .*|\#compdef) perf$$/\1 $(PROGRAM)/'
ALIAS_DIR := $(if $(filter-out perf,$(PROGRAM)),$(PREFIX)/lib/$(PROGRAM))
ARM64_ROOT := build/arm64-root

.PHONY: install uninstall man dist deb arm64 distcheck

define render_page
	@command -v lowdown >/dev/null || { echo "error: the manual needs the package lowdown" >&2; exit 1; }
	@mkdir -p $(@D)
	@packaging/render-page $(PROGRAM) $(VERSION) $< $@
endef

$(MAN_DIR)/$(PROGRAM).1: Documentation/perf.md $(PAGE_INPUTS)
	$(render_page)

$(MAN_DIR)/$(PROGRAM)-%.1: Documentation/perf-%.md $(PAGE_INPUTS)
	$(render_page)

$(MAN_DIR)/$(PROGRAM)-%.7: Documentation/%.md $(PAGE_INPUTS)
	$(render_page)

man: $(addprefix $(MAN_DIR)/,$(MAN1_PAGES) $(MAN7_PAGES))

install: $(BUILD)/perf man
	install -D -m 755 $< "$(DESTDIR)$(PREFIX)/bin/$(PROGRAM)"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/man/man1" $(MAN_DIR)/*.1
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/man/man7" $(MAN_DIR)/*.7
	@$(RENAME) packaging/completion.bash | install -D -m 644 /dev/stdin "$(DESTDIR)$(BASH_COMPLETION_DIR)/$(PROGRAM)"
	@$(RENAME) packaging/completion.zsh | install -D -m 644 /dev/stdin "$(DESTDIR)$(ZSH_COMPLETION_DIR)/_$(PROGRAM)"
	@sed 's,/usr/bin/perf ,$(PREFIX)/bin/$(PROGRAM) ,; s,man:perf-,man:$(PROGRAM)-,' packaging/perf-ng.service | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(SYSTEMD_UNIT_DIR)/perf-ng.service"
ifneq ($(ALIAS_DIR),)
	install -d "$(DESTDIR)$(ALIAS_DIR)"
	ln -sf ../../bin/$(PROGRAM) "$(DESTDIR)$(ALIAS_DIR)/perf"
endif

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/$(PROGRAM)" "$(DESTDIR)$(BASH_COMPLETION_DIR)/$(PROGRAM)" \
		"$(DESTDIR)$(ZSH_COMPLETION_DIR)/_$(PROGRAM)" "$(DESTDIR)$(SYSTEMD_UNIT_DIR)/perf-ng.service"
	@rm -f $(MAN1_PAGES:%="$(DESTDIR)$(PREFIX)/share/man/man1/%") \
		$(MAN7_PAGES:%="$(DESTDIR)$(PREFIX)/share/man/man7/%")
ifneq ($(ALIAS_DIR),)
	rm -df "$(DESTDIR)$(ALIAS_DIR)/perf" "$(DESTDIR)$(ALIAS_DIR)"
endif

dist:
	@mkdir -p "$(DIST_DIR)"
	@tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --exclude='perf.data*' \
		--transform='s,^,perf-ng-$(VERSION)/,S' --file="$(DIST_DIR)/perf-ng-$(VERSION).tar.gz" $(DIST_FILES)
	@echo "$(DIST_DIR)/perf-ng-$(VERSION).tar.gz"

deb: $(BUILD)/perf
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s -o $< install DESTDIR=$(BUILD)/deb PREFIX=/usr PROGRAM=perf-ng \
		ZSH_COMPLETION_DIR=/usr/share/zsh/vendor-completions
	@packaging/make-deb $(BUILD)/deb $(VERSION) "$(DIST_DIR)"

$(ARM64_ROOT)/unpacked:
	@scripts/packages unpack arm64 $(@D)
	@touch $@

arm64: $(ARM64_ROOT)/unpacked
	@$(MAKE) CC='aarch64-linux-gnu-gcc --sysroot=$(abspath $(ARM64_ROOT))' AR=aarch64-linux-gnu-ar \
		BUILD=build/arm64 WERROR=1 build/arm64/perf

distcheck:
	@scripts/packages install build test dist
	@BATS_TEST_TIMEOUT=1800 $(MAKE) check SUITES="ship live/install.bats"
