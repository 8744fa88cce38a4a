# Our own time at one size and at ten times that, on made-up recordings; and the floor.
need_flat
read -r floor _ < <(measure "$RUNS" walk flat.data)
row "floor: a bare walk over the flat file" "$floor s" "" "" ""

echo
row "report --stdio, by size" usual tenfold growth "" usual tenfold
while read -r kind count; do
	make-scale "$kind" "$count" usual.data
	make-scale "$kind" $((count * 10)) tenfold.data
	usual=$(measure "$RUNS" "$PERF" report --stdio -i usual.data)
	tenfold=$(measure "$RUNS" "$PERF" report --stdio -i tenfold.data)
	timings_row "$count $kind" "" "$usual" "$tenfold"
	rm usual.data tenfold.data
done <<-'END'
	samples 3900000
	processes 50000
	threads 50000
	mappings 20000
	stacks 100000
END
