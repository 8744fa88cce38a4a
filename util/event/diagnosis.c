#include "util/event/diagnosis.h"

#include "util/data/generic_event.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <time.h>

/* An error with a hint that needs no formatting. */
#define CAUSE(hint, ...) error__hint(error__new(__VA_ARGS__), hint)

/* Names the first obstacle, and the remedy for all. */
static struct error *paranoid_forbids(const struct failed_open *failure,
				      const struct permissions *permissions, const char *what,
				      enum paranoid_level level)
{
	return permissions__advise(
		permissions,
		error__new("kernel.perf_event_paranoid is %d, which keeps %s from processes "
			   "without CAP_%s",
			   permissions->paranoid, what, permissions__capability(permissions)),
		(struct need){ failure->samples_tracepoints ? LEVEL_TRACEPOINTS : level,
			       failure->evsel->attr.sample_period });
}

static struct error *explain_refusal(const struct failed_open *failure,
				     const struct permissions *permissions)
{
	const struct perf_event_attr *attr = &failure->evsel->attr;
	const bool is_tracepoint = attr->type == PERF_TYPE_TRACEPOINT;

	if (failure->evsel->is_probe && !permissions->sys_admin)
		return CAUSE("run as root; no value of kernel.perf_event_paranoid allows it",
			     "a probe needs CAP_SYS_ADMIN");
	if (failure->thread_is_forbidden)
		return CAUSE(
			"run as root; others can observe only their own processes, and not those "
			"that are setuid or have made themselves undumpable",
			"you may not observe thread %d", failure->tid);
	if (failure->tid < 0 && !permissions__allow_cpu_wide(permissions))
		return paranoid_forbids(failure, permissions, "events on a whole CPU or cgroup",
					LEVEL_CPUS);
	if (!attr->exclude_kernel && !permissions__allow_kernel(permissions))
		return paranoid_forbids(failure, permissions, "events in the kernel", LEVEL_KERNEL);
	/* Debian's level 3 and Ubuntu's level 4 shut the system call altogether. */
	if (permissions->paranoid > 2 && !permissions->sys_admin)
		return paranoid_forbids(failure, permissions, "all events", LEVEL_USER_SPACE);
	if (is_tracepoint && !permissions->perfmon && permissions->paranoid >= 0)
		return paranoid_forbids(failure, permissions, "the data of tracepoints",
					LEVEL_TRACEPOINTS);
	if (!permissions->perfmon)
		return CAUSE("run as root", "this event needs CAP_PERFMON");
	if (failure->code == EPERM && is_tracepoint)
		return CAUSE("leave it out",
			     "the kernel does not allow this use of this tracepoint");
	return CAUSE("see the audit log, and /sys/kernel/security/lockdown",
		     "a security module or kernel lockdown forbids it");
}

static struct error *explain_breakpoint(const struct failed_open *failure)
{
	if (failure->code == ENOSPC)
		return CAUSE("use fewer breakpoints; x86 has four",
			     "all of the processor's breakpoint registers are in use");
	return CAUSE(
		"the length must be 1, 2, 4 or 8 and divide the address; x86 cannot watch reads "
		"alone, so use ':rw'",
		"the processor cannot set such a breakpoint");
}

/* Any other event may be sampled in an NMI, where only these two clocks can be read. */
static bool has_unsafe_clock(const struct perf_event_attr *attr)
{
	return attr->use_clockid && attr->type != PERF_TYPE_SOFTWARE &&
	       attr->clockid != CLOCK_MONOTONIC && attr->clockid != CLOCK_MONOTONIC_RAW;
}

static struct error *explain_unsupported(const struct failed_open *failure,
					 const struct permissions *permissions)
{
	const struct evsel *evsel = failure->evsel;
	const struct perf_event_attr *attr = &evsel->attr;

	if (evsel->is_probe)
		return error__hint(
			error__errno(failure->code, "the kernel refuses a probe there"),
			"some instructions, and some functions of its own, cannot take one");
	if (attr->freq && attr->sample_freq > failure->max_sample_rate)
		return error__hint(error__new("%llu Hz is above kernel.perf_event_max_sample_rate",
					      attr->sample_freq),
				   "use '-F %" PRIu64 "', or raise that setting",
				   failure->max_sample_rate);
	if (failure->opens_only_alone)
		return CAUSE("make the group smaller, or weak with ':W'",
			     "it cannot be counted together with '%s'", evsel->leader->name);
	if (failure->code == EINVAL && has_unsafe_clock(attr))
		return CAUSE("use '-k monotonic' or '-k monotonic_raw'",
			     "the kernel times only software events by the clock of -k");
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return CAUSE("leave out -b, -j and '--call-graph lbr'",
			     "this machine cannot record branch stacks with it");
	if (is_core_event_type(attr->type) && !failure->has_core_pmu)
		return permissions->in_virtual_machine
			       ? CAUSE("use a software event such as cpu-clock, or have the "
				       "hypervisor pass the PMU through",
				       "this virtual machine has no hardware counters")
			       : CAUSE("use a software event such as cpu-clock",
				       "the kernel has no driver for this processor's counters");
	if (attr->type == PERF_TYPE_BREAKPOINT)
		return explain_breakpoint(failure);
	if (failure->code == ENOENT && evsel->cgroup && !is_core_event_type(attr->type))
		return CAUSE("cgroup v2 turns it on once any controller is enabled, as by writing "
			     "'+pids' to the root's cgroup.subtree_control",
			     "cgroup '%s' has no perf_event controller", evsel->cgroup);
	if (attr->precise_ip)
		return CAUSE("use fewer 'p' modifiers, or ':P' for as many as work",
			     "it cannot be that precise here");
	if (failure->code == ENOENT)
		return CAUSE("'perf list' shows what it has", "this machine has no such event");
	if (attr->sample_period && evsel->pmu_name)
		return CAUSE("count it with perf stat", "the PMU '%s' cannot sample it",
			     evsel->pmu_name);
	return CAUSE("-vv shows what was asked for; an older kernel may lack one of the options",
		     "the kernel rejects its settings (%s)", strerror(failure->code));
}

static struct error *explain(const struct failed_open *failure,
			     const struct permissions *permissions)
{
	if (failure->call_is_filtered)
		return CAUSE("allow perf_event_open in the container's or service's profile, as "
			     "'docker run --cap-add PERFMON' does",
			     "a seccomp filter blocks perf_event_open");
	switch (failure->code) {
	case EACCES:
	case EPERM:
		return explain_refusal(failure, permissions);
	case ENOSYS:
		return CAUSE("use a kernel built with CONFIG_PERF_EVENTS; a sandbox such as gVisor "
			     "has none",
			     "this kernel has no perf events");
	case EMFILE:
		return diagnose_descriptors(failure->descriptors_needed, failure->descriptor_limit);
	case EBUSY:
		return CAUSE("stop the other profiler or tracer",
			     "another program holds the PMU for itself");
	case EOVERFLOW:
		return CAUSE("ask for fewer frames, or raise that setting",
			     "its stacks are deeper than kernel.perf_event_max_stack");
	case E2BIG:
		return CAUSE("use a newer kernel, or a smaller group",
			     "it is more than this kernel understands");
	case ENOENT:
	case ENODEV:
	case ENXIO:
	case ENOSPC:
	case EINVAL:
	case EOPNOTSUPP:
		return explain_unsupported(failure, permissions);
	default:
		return error__new("%s", strerror(failure->code));
	}
}

struct error *diagnose_open(const struct failed_open *failure,
			    const struct permissions *permissions)
{
	struct error *error = explain(failure, permissions);

	error->code = failure->code;
	return error__wrap(error, "cannot open '%s'", failure->evsel->name);
}

struct error *diagnose_descriptors(uint64_t needed, uint64_t limit)
{
	struct error *error = error__new(
		"%" PRIu64 " descriptors are needed, and the limit is %" PRIu64, needed, limit);

	error->code = EMFILE;
	return error__hint(error,
			   "have the hard limit raised, as by 'ulimit -n %" PRIu64
			   "' in a root shell, or observe fewer threads, CPUs or events",
			   needed);
}

struct error *diagnose_ring(int code, uint64_t wanted, uint64_t lockable)
{
	if (code != EPERM || lockable == UINT64_MAX)
		return error__hint(error__errno(code, "cannot map %" PRIu64 " KiB of event rings",
						wanted / 1024),
				   "ask for smaller rings with -m");

	struct error *error = error__new(
		"cannot map %" PRIu64 " KiB of event rings: the locked-memory limit allows %" PRIu64
		" KiB%s",
		wanted / 1024, lockable / 1024,
		wanted <= lockable ? ", and your other recordings hold some of that" : "");

	error->code = code;
	return error__hint(error, "ask for smaller rings with -m, or raise 'ulimit -l' or "
				  "kernel.perf_event_mlock_kb");
}

struct error *diagnose_kernel_symbols(const struct permissions *permissions)
{
	const int restriction = permissions->kptr_restrict;

	if (restriction < 2 && permissions->syslog)
		return NULL;
	if (restriction > 0)
		return error__hint(
			error__new("kernel.kptr_restrict is %d, which hides the kernel's "
				   "addresses from %s",
				   restriction,
				   restriction > 1 ? "everyone" : "processes without CAP_SYSLOG"),
			"run 'sudo sysctl kernel.kptr_restrict=%d'", permissions->syslog);
	if (permissions->paranoid > 1)
		return CAUSE("run as root, or allow it: 'sudo sysctl kernel.perf_event_paranoid=1'",
			     "kernel.perf_event_paranoid is %d, which hides the kernel's addresses "
			     "from processes without CAP_SYSLOG",
			     permissions->paranoid);
	return NULL;
}
