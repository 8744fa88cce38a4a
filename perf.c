#include "builtin.h"
#include "ui/cli/dispatch.h"

static const struct subcommand commands[] = {
	{ "annotate", cmd_annotate, "Show a function's instructions with their share of samples" },
	{ "archive", cmd_archive, "Pack the binaries of a recording, for another machine" },
	{ "buildid-cache", cmd_buildid_cache, "List, add and prune cached binaries" },
	{ "buildid-list", cmd_buildid_list, "List the build-ids in a recording" },
	{ "check", cmd_check, "Say whether this perf has a feature" },
	{ "config", cmd_config, "Show or change the settings of ~/.perfconfig" },
	{ "data", cmd_data, "Convert or repair a recording" },
	{ "diff", cmd_diff, "Compare recordings" },
	{ "evlist", cmd_evlist, "List the events in a recording" },
	{ "flamegraph", cmd_flamegraph, "Draw a flame graph" },
	{ "inject", cmd_inject, "Add build-ids or a JIT's code to a recording" },
	{ "list", cmd_list, "List the events that this machine offers" },
	{ "probe", cmd_probe, "Add, list and remove named probes" },
	{ "record", cmd_record, "Sample a program, a user or the machine into perf.data" },
	{ "report", cmd_report, "Show where the time in a recording went" },
	{ "sched", cmd_sched, "Show what the scheduler did, and why a thread was late" },
	{ "script", cmd_script, "Print a recording sample by sample" },
	{ "stat", cmd_stat, "Count events" },
	{ "test", cmd_test, "Check what profiling works on this machine" },
	{ "top", cmd_top, "Show a live profile" },
	{ "trace", cmd_trace, "Show system calls and functions, with their durations" },
	{ "version", cmd_version, "Print the version" },
	{ "why", cmd_why, "Say why a program, a user or a container is slow" },
	{},
};

int main(int argc, char **argv)
{
	return dispatch(commands, argc, argv);
}
