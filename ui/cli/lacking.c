#include "ui/cli/lacking.h"

#include "util/base/text.h"

static const char commands[] =
	"archive bench c2c check config daemon ftrace inject iostat kallsyms "
	"kmem kvm kwork lock mem probe timechart trace";

static const char script_options[] =
	"-a --all-cpus -L --Latency --addr-range --addr2line --call-ret-trace --demangle-kernel "
	"--dlarg --dump-unsorted-raw-trace --full-source-path --graph-function --guest-code "
	"--guestkallsyms --guestmodules --guestmount --guestvmlinux --list-dlfilters --max-blocks "
	"--per-event-dump --show-bpf-events --show-kernel-path --show-on-off-events "
	"--show-text-poke-events --stitch-lbr --stop-bt --switch-off --switch-on --xed";

static const struct {
	const char *command, *options;
} options[] = {
	{ "", "--buildid-dir --debug --debug-file --debugfs-dir --exec-path --html-path" },
	{ "annotate", "--demangle-kernel --ignore-vmlinux --insn-stat --skip-empty --type-stat" },
	{ "data", "--all --to-json" },
	{ "list", "--debug" },
	{ "report",
	  "--asm-raw --demangle-kernel --full-source-path --ignore-vmlinux --percent-type "
	  "--prefix --prefix-strip --pretty --samples --show-on-off-events "
	  "--show-ref-call-graph --source" },
	{ "sched script", script_options },
	{ "script", script_options },
	{ "stat", "--metric-no-group --metric-no-merge --metric-no-threshold --percore-show-thread "
		  "--record-tpebs" },
	{ "test", "-p --parallel --dso --objdump" },
	{ "top",
	  "--demangle-kernel --force --ignore-vmlinux --num-thread-synthesize --prefix-strip "
	  "--proc-map-timeout --show-on-off-events" },
	{ "version", "--build-options" },
};

struct error *lacking__check_command(const char *name)
{
	if (!text__has_word(commands, name))
		return NULL;
	return error__hint(
		error__new("'perf %s' is not supported", name),
		"upstream perf has it, and reads our recordings; 'perf help' lists our commands");
}

const char *lacking__options(const char *command)
{
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (strcmp(options[i].command, command) == 0)
			return options[i].options;
	}
	return NULL;
}
