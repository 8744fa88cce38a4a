# What each tool adds to the kernel's own cost of opening the events and running the command.
beyond_floor() {
	local wall cpu memory
	read -r wall cpu memory <<<"$1"
	awk -v wall="$wall" -v floor="${2%% *}" -v rest="$cpu $memory" \
		'BEGIN { printf "%.4f %s", (wall - floor > 0.0001 ? wall - floor : 0.0001), rest }'
}

stat_floor=$(measure 31 open_events true)
row "stat true, the kernel's own cost" "${stat_floor%% *} s" "" "" ""
timings_row "stat true, beyond that" 2x \
	"$(beyond_floor "$(measure 31 "$PERF" stat true)" "$stat_floor")" \
	"$(beyond_floor "$(measure 31 "$PERF_REFERENCE" stat true)" "$stat_floor")"
