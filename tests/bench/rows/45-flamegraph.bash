# The reference has no flame graph: its script, which any flame graph tool would read, stands in.
need_dwarf
timings_row "DWARF recording to flame graph" 15x \
	"$(measure "$RUNS" "$PERF" flamegraph --no-inline -i dwarf.data -o -)" \
	"$(measure "$RUNS" "$PERF_REFERENCE" script --no-inline -i dwarf.data)"
