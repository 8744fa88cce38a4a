# make          build ./perf
# make demo     install what is missing, build, record a workload and print its report
# make python   build the module for Python in build/python
# make test     install what is missing, build and run the tests
# make soak     check for 20 minutes that record and top stay small and lose nothing
# make lint     check formatting and run the linters
# make bench    compare time and memory with upstream perf
#
# SANITIZE=address,undefined (or thread) builds and tests in a directory of its own.

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

comma := ,
BUILD ?= build/$(if $(SANITIZE),$(subst $(comma),-,$(SANITIZE)),release)
PKG_CONFIG ?= pkg-config

LIBRARIES := libelf libdw libtraceevent ncursesw zlib libzstd liblzma libdeflate capstone libbpf jansson libseccomp
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
	-Wno-format-nonliteral -Wno-missing-field-initializers $(if $(WERROR),-Werror)
CFLAGS ?= $(if $(SANITIZE),-O1 -g1,-O2 -g)
# perf is optimized as a whole, except under the sanitizers. The objects also hold plain code, so that
# the many test programs link quickly. Wide loads of fields that were just stored would stall.
WHOLE_PROGRAM := $(if $(SANITIZE)$(findstring clang,$(CC)),,-flto=auto -ffat-lto-objects -fno-tree-slp-vectorize)
PROJECT_FLAGS = -std=gnu11 -D_GNU_SOURCE -I. $(WARNINGS) $(LIBRARY_FLAGS) -pthread \
	-fno-strict-aliasing $(SANITIZER_FLAGS)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(LIBRARIES) 2>/dev/null))
LDLIBS := -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null) -lbz2 -liberty -lpfm -lm

LIBRARY_SOURCES := $(sort $(shell find util ui -name '*.c' ! -name '*.bpf.c'))
PROGRAM_SOURCES := perf.c $(wildcard builtin-*.c)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)
PROGRAM_OBJECTS := $(PROGRAM_SOURCES:%.c=$(BUILD)/%.o)

.PHONY: all demo clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(if $(SANITIZE),$(BUILD)/perf,perf)

perf: $(BUILD)/perf
	@cp -f $< $@

$(BUILD)/perf: $(PROGRAM_OBJECTS) $(BUILD)/libperf-ng.a
	@echo "  LINK  $@"
	+@$(CC) $(PROJECT_FLAGS) $(CFLAGS) $(WHOLE_PROGRAM) -Wa,-I$(BUILD)/bpf $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/libperf-ng.a: $(LIBRARY_OBJECTS) $(BUILD)/sources
	@rm -f $@ && $(AR) qcs $@ $(LIBRARY_OBJECTS)

define compile
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) $(1) -Wa,-I$(BUILD)/bpf -MMD -MP -c -o $@ $<
endef

$(BUILD)/%.o: %.c $(BUILD)/flags
	$(call compile,$(WHOLE_PROGRAM))

# Rewritten only when their text changes, so that new flags or a removed source force a rebuild.
remember = mkdir -p $(@D) && echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@

$(BUILD)/flags: FORCE | $(BUILD)/packages
	@$(call remember,$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) $(WHOLE_PROGRAM))

$(BUILD)/sources: FORCE
	@$(call remember,$(LIBRARY_SOURCES))

$(BUILD)/packages: scripts/packages
	@CC='$(CC)' BPF_CC='$(BPF_CC)' scripts/packages check
	@mkdir -p $(@D) && touch $@

demo:
	@scripts/packages install build
	@$(MAKE) -s all $(BUILD)/workloads/demo
	@scripts/demo $(BUILD)/workloads/demo

clean:
	rm -rf build perf

include $(sort $(wildcard make/*.mk))
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
