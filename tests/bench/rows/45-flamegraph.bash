# The reference has no flame graph: its script, which any flame graph tool would read, stands in.
need_dwarf
REFERENCE_ARGUMENTS="script --no-inline -i dwarf.data" \
	compare "DWARF recording to flame graph" 15x flamegraph --no-inline -i dwarf.data -o -
