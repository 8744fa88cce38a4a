#include "ui/cli/lacking.h"

#include "util/base/text.h"

static const char commands[] =
	"bench c2c daemon ftrace iostat kallsyms kmem kvm kwork lock mem timechart";

/* "" is what stands before a command. */
static const struct {
	const char *command, *names, *hint;
} refusals[] = {
	{ "", "--debug --debug-file --debugfs-dir --exec-path --html-path" },
	{ "annotate", "--tui --gtk", "press 'a' on a row of 'perf report' or 'perf top'" },
	{ "annotate", "--stdio2", "use --stdio" },
	{ "annotate", "-D --dump-raw-trace", "use 'perf report -D'" },
	{ "annotate", "-m --modules", "the files of modules are found by their build-ids" },
	{ "annotate", "--objdump --addr2line", "no helper program is run" },
	{ "annotate", "--data-type", "data types are not profiled" },
	{ "annotate", "--itrace", "hardware traces are not decoded" },
	{ "annotate", "--demangle-kernel --ignore-vmlinux --insn-stat --skip-empty --type-stat" },
	{ "archive", "--all --unpack", "use tar" },
	{ "buildid-cache", "-k --kcore", "a recording embeds the kernel symbols that it needs" },
	{ "buildid-cache", "-M --missing", "'perf report' lists the files that it lacks" },
	{ "buildid-cache", "--target-ns", "name the file as /proc/PID/root/PATH" },
	{ "buildid-cache", "--debuginfod", "fetch the file with debuginfod-find, then --add it" },
	{ "buildid-list", "-m --kernel-maps",
	  "-k gives the kernel's build-id, and -i MODULE.ko that of a module" },
	{ "data", "-i --input -f --force", "it must follow the subcommand" },
	{ "data", "--all --to-json", "it must follow 'perf data convert'" },
	{ "data convert", "--to-ctf", "--to-trace writes a timeline that Perfetto opens" },
	{ "data convert", "--tod", "times are exported as they were recorded" },
	{ "data convert", "--all", "'perf report -D' shows every record" },
	{ "diff", "-D --dump-raw-trace", "use 'perf report -D'" },
	{ "diff", "-m --modules", "the symbols of modules come from kallsyms" },
	{ "diff", "--stream", "use 'perf flamegraph --diff'" },
	{ "diff", "--cycles-hist", "use 'perf report -b --sort cycles,symbol_from'" },
	{ "help", "-m --man -i --info -w --web", "man(1) shows the manual pages" },
	{ "inject", "-s --sched-stat", "record with --off-cpu" },
	{ "inject", "--itrace --strip --vm-time-correlation", "hardware traces are not decoded" },
	{ "inject", "-B --mmap2-buildids --mmap2-buildid-all", "use -b or --buildid-all" },
	{ "inject",
	  "-k --vmlinux --guest-data --guestmount --ignore-vmlinux --kallsyms --known-build-ids" },
	{ "list", "--deprecated", "no event is hidden as deprecated" },
	{ "list", "--debug" },
	{ "probe", "-L --line -V --vars --externs --range",
	  "'perf annotate' shows lines, and '$params' takes all parameters" },
	{ "probe", "-k --vmlinux -s --source -m --module",
	  "the kernel's functions come from kallsyms, and their parameters from BTF" },
	{ "probe", "--target-ns", "name the file as /proc/PID/root/PATH" },
	{ "probe", "--bootconfig --cache --demangle-kernel --max-probes --symfs" },
	{ "record", "-S --snapshot",
	  "hardware tracing into an AUX area is not implemented; --overwrite is a flight recorder "
	  "of samples" },
	{ "record", "--aux-sample", "hardware tracing into an AUX area is not implemented" },
	{ "record", "--kcore", "the kernel's symbols are embedded in the recording" },
	{ "record", "--vmlinux", "give it to the command that reads the recording" },
	{ "record", "--affinity", "use taskset to place the recorder" },
	{ "record", "--mmap-flush",
	  "the rings are read ten times a second, or when a quarter full" },
	{ "record", "--num-thread-synthesize", "running tasks are described by one thread" },
	{ "record", "--debuginfod", "the readers fetch what they need from DEBUGINFOD_URLS" },
	{ "record", "--setup-filter", "--filter takes tracepoint filters, which need no set-up" },
	{ "report", "-m --modules", "the symbols of modules come from kallsyms" },
	{ "report", "-M --disassembler-style", "use 'perf annotate'" },
	{ "report", "--gtk", "use --tui, or 'perf flamegraph'" },
	{ "report", "--branch-history", "use -b, or 'perf script -F brstacksym'" },
	{ "report", "--total-cycles", "use -b --sort cycles,symbol_from" },
	{ "report", "--itrace", "hardware traces are not decoded" },
	{ "report", "--socket-filter", "list the socket's CPUs with -C" },
	{ "report", "--raw-trace", "sort by the tracepoint's fields" },
	{ "report", "--stitch-lbr", "record with --call-graph unwind for whole stacks" },
	{ "report", "--objdump --addr2line", "no helper program is run" },
	{ "report", "--asm-raw --demangle-kernel --ignore-vmlinux --percent-type "
		    "--prefix --prefix-strip --pretty --samples "
		    "--show-ref-call-graph --source" },
	{ "sched", "-D --dump-raw-trace", "'perf report -D' dumps a recording" },
	{ "script", "--show-round-events", "-D shows the ends of rounds" },
	{ "script", "-s --script -g --gen-script -l --list --dlfilter",
	  "pipe 'perf script --json' into your script" },
	{ "script", "-d --debug-mode", "losses and damage are always reported" },
	{ "script", "--itrace --insn-trace --call-trace", "hardware traces are not decoded" },
	{ "script", "-a --all-cpus -L --Latency --addr-range --addr2line --call-ret-trace "
		    "--demangle-kernel --dlarg --dump-unsorted-raw-trace "
		    "--graph-function --guest-code --guestkallsyms --guestmodules --guestmount "
		    "--guestvmlinux --list-dlfilters --max-blocks --show-bpf-events "
		    "--show-kernel-path --show-text-poke-events --stitch-lbr "
		    "--xed" },
	{ "stat", "-M --metrics -T --transaction --topdown --td-level --smi-cost --iostat",
	  "metric formulas are not included; count their events with -e" },
	{ "stat", "--cputype", "name the PMU in the event, as in cpu_core/cycles/" },
	{ "stat", "-b --bpf-prog", "BPF programs cannot be a target; try 'bpftool prog profile'" },
	{ "stat", "--bpf-counters", "leave it out: the counts are the same" },
	{ "stat", "--metric-no-group --metric-no-merge --metric-no-threshold "
		  "--record-tpebs" },
	{ "test", "-w --workload", "these are checks of the machine, and have no workloads" },
	{ "test", "-p --parallel --dso --objdump" },
	{ "top", "-f --count-filter", "use --percent-limit" },
	{ "top", "-b --branch-any --branch-stack --branch-history",
	  "use 'perf record -b' and 'perf report'" },
	{ "top", "-j --branch-filter", "use 'perf record -j' and 'perf report'" },
	{ "top", "-D --dump-symtab", "use 'perf script' on a recording" },
	{ "top", "-M --disassembler-style --asm-raw --prefix",
	  "use 'perf annotate' on a recording" },
	{ "top", "--sym-annotate", "press 'a' on the function's row" },
	{ "top", "--source", "press 's' in an annotated function" },
	{ "top", "--overwrite", "use -z to see only the latest samples" },
	{ "top", "--namespaces", "sort by cgroup or container" },
	{ "top", "--raw-trace", "sort by the tracepoint's fields" },
	{ "top", "--stitch-lbr", "use --call-graph unwind for whole stacks" },
	{ "top", "--switch-on --switch-off", "use 'perf record' and 'perf report --time'" },
	{ "top", "--objdump --addr2line", "no helper program is run" },
	{ "top", "--demangle-kernel --force --ignore-vmlinux --num-thread-synthesize "
		 "--prefix-strip --proc-map-timeout --show-on-off-events" },
	{ "trace", "--sched", "'perf why' says how long threads waited, and for what" },
	{ "trace", "--force-btf --libtraceevent_print --print-sample --show-on-off-events "
		   "--switch-off --switch-on --tool_stats" },
};

struct error *lacking__check_command(const char *name)
{
	if (!text__has_word(commands, name))
		return NULL;
	return error__hint(
		error__new("'perf %s' is not supported", name),
		"upstream perf has it, and reads our recordings; 'perf help' lists our commands");
}

/* Two of sched's subcommands are commands of their own, and the others share their rows. */
static const char *table_name(const char *command)
{
	const char *subcommand = text__after(command, "sched ");

	if (!subcommand)
		return strcmp(command, "trace record") ? command : "record";
	return text__has_word("record script", subcommand) ? subcommand : "sched";
}

void lacking__refuse(const char *command, struct options *options)
{
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		if (strcmp(refusals[i].command, table_name(command)) == 0)
			options__refuse(options, refusals[i].names,
					refusals[i].hint
						?: "upstream perf has it; -h lists the options "
						   "that perf-ng has");
	}
}
