# "make fuzz" runs each libFuzzer target of tests/fuzz (or those in TARGETS) for FUZZ_SECONDS of
# CPU time under ASan and UBSan. "make check" replays the cases saved in tests/fuzz/cases/TARGET.

FUZZ_TARGETS := $(filter-out replay suppressions,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
TARGETS ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 600
FUZZ_LINKED := $(BUILD)/tests/fuzz/suppressions.o $(BUILD)/libsupport.a $(BUILD)/libperf-ng.a

.PHONY: fuzz fuzzers

fuzz:
	@scripts/packages install build test fuzz
	@$(MAKE) -s all $(TEST_TOOLS)
	@$(MAKE) CC=clang BUILD=build/fuzz SANITIZE=address,undefined,fuzzer-no-link fuzzers
	@PERF_BUILD=$(abspath $(BUILD)) tests/fuzz/run build/fuzz $(FUZZ_SECONDS) $(TARGETS)

fuzzers: $(TARGETS:%=$(BUILD)/fuzz-%)

$(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/%.o $(FUZZ_LINKED)
	@$(CC) $(PROJECT_FLAGS) -fsanitize=fuzzer $(CFLAGS) -o $@ $^ $(LDLIBS)

test-programs: $(FUZZ_TARGETS:%=$(BUILD)/tools/replay-%)

$(BUILD)/tools/replay-%: $(BUILD)/tests/fuzz/%.o $(BUILD)/tests/fuzz/replay.o $(FUZZ_LINKED)
	$(link_test_program)
