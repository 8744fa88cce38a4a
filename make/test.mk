# Tests. "make check" runs them without installing anything; SUITES picks directories or files.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
SUPPORT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
MACHINE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/machines/*.c))
TEST_TOOLS := $(patsubst tests/tools/%.c,$(BUILD)/tools/%,$(wildcard tests/tools/*.c))
WORKLOADS := $(patsubst tests/workloads/%.c,$(BUILD)/workloads/%,$(wildcard tests/workloads/*.c))

.PHONY: test check soak test-programs

test:
	@scripts/packages install build test
	@$(MAKE) check

check: test-programs
	@PERF_BUILD=$(abspath $(BUILD)) PERF_SANITIZE=$(SANITIZE) tests/run $(SUITES)

# Twenty minutes of a build machine, as root; live/record-guest.bats has its short form.
soak: all $(BUILD)/workloads/churn
	@PERF_BUILD=$(abspath $(BUILD)) tests/soak 1200 100000 5000 2000 1000

test-programs: all python $(BUILD)/tools/imitated-perf $(UNIT_TESTS) $(TEST_TOOLS) $(WORKLOADS)

$(BUILD)/libsupport.a: $(SUPPORT_OBJECTS)
	@rm -f $@ && $(AR) qcs $@ $^

define link_test_program
	@mkdir -p $(@D)
	@$(CC) $(PROJECT_FLAGS) $(CFLAGS) -fno-lto $(LDFLAGS) -o $@ $^ $(LDLIBS) -lcmocka
endef

$(BUILD)/unit/%: $(BUILD)/tests/unit/%.o $(BUILD)/libsupport.a $(BUILD)/libperf-ng.a
	$(link_test_program)

$(BUILD)/tools/%: $(BUILD)/tests/tools/%.o $(BUILD)/libsupport.a $(BUILD)/libperf-ng.a
	$(link_test_program)

$(BUILD)/tools/imitated-perf: $(PROGRAM_OBJECTS) $(MACHINE_OBJECTS) $(BUILD)/libsupport.a $(BUILD)/libperf-ng.a
	$(link_test_program)

# Workloads are what gets profiled, so they are never sanitized.
$(BUILD)/workloads/%: tests/workloads/%.c $(wildcard tests/workloads/*.h) | $(BUILD)/packages
	@mkdir -p $(@D)
	@$(CC) -std=gnu11 -D_GNU_SOURCE -I. $(WARNINGS) -O1 -g -fno-omit-frame-pointer -pthread -o $@ $<
