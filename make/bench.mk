# The benchmark. ROWS picks files of tests/bench/rows; see Documentation/performance.md.

.PHONY: bench

bench:
	@scripts/packages install build test bench
	@$(MAKE) -s all $(TEST_TOOLS) $(WORKLOADS)
	@PERF_BUILD=$(abspath $(BUILD)) tests/bench/run $(ROWS)
