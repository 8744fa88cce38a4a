#include "util/event/diagnosis.h"
#include "tests/support/unit.h"
#include "util/event/evlist.h"

#include <errno.h>

static const struct {
	const char *event;
	struct failed_open failure;
	struct permissions permissions;
	const char *cause;
	const char *fix;
} cases[] = {
	{ "cs:k", { .code = EACCES }, { .paranoid = 2 }, "paranoid is 2", "paranoid=1" },
	{ "cs:u", { .code = EACCES, .tid = -1 }, { .paranoid = 1 }, "whole CPU", "paranoid=0" },
	{ "cs:u",
	  { .code = EACCES },
	  { .paranoid = 3 },
	  "3, which keeps all events",
	  "paranoid=2" },
	{ "cs", { .code = EACCES, .tid = -1 }, { .paranoid = 3 }, "CAP_SYS_ADMIN", "paranoid=0'" },
	{ "cs",
	  { .code = EACCES, .tid = -1, .samples_tracepoints = true },
	  { .paranoid = 2 },
	  "whole CPU",
	  "paranoid=-1'" },
	{ "cs:u", { .code = EACCES }, { .paranoid = 4, .perfmon = true }, "CAP_SYS_ADMIN", "=2" },
	{ "cs:k",
	  { .code = EACCES },
	  { .paranoid = 2, .is_root = true },
	  "CAP_PERFMON",
	  "--cap-add" },
	{ "cs:k",
	  { .code = EACCES },
	  { .paranoid = 2, .in_user_namespace = true },
	  "is 2",
	  "the host" },
	{ "cs:u",
	  { .code = EPERM, .call_is_filtered = true },
	  { .paranoid = 2, .seccomp = true },
	  "seccomp",
	  "profile" },
	{ "cs:u", { .code = EPERM }, { .seccomp = true }, "needs CAP_PERFMON", "root" },
	{ "cs:u", { .code = EACCES }, { .perfmon = true }, "security module", "audit log" },
	{ "cs", { .code = EACCES, .tid = 7, .thread_is_forbidden = true }, {}, "thread 7", "own" },
	{ "cs", { .code = ENOSYS }, {}, "no perf events", "CONFIG_PERF_EVENTS" },
	{ "cycles",
	  { .code = ENOENT },
	  { .in_virtual_machine = true },
	  "virtual machine",
	  "cpu-clock" },
	{ "cycles", { .code = ENOENT }, {}, "no driver", "cpu-clock" },
	{ "cycles", { .code = ENOENT, .has_core_pmu = true }, {}, "no such event", "perf list" },
	{ "cycles:pp", { .code = EOPNOTSUPP, .has_core_pmu = true }, {}, "precise", ":P" },
	{ "mem:8", { .code = ENOSPC }, {}, "breakpoint registers", "fewer" },
	{ "cs",
	  { .code = EMFILE, .descriptors_needed = 6016, .descriptor_limit = 1024 },
	  {},
	  "6016 descriptors are needed, and the limit is 1024",
	  "ulimit -n 6016" },
};

static void expect_diagnosis(struct error *error, const char *cause, const char *fix)
{
	assert_non_null(error);
	if (!strstr(error->message, cause) || !error->hint || !strstr(error->hint, fix))
		fail_msg("expected '%s' and '%s' in: %s; %s", cause, fix, error->message,
			 error->hint);
	error__delete(error);
}

TEST(each_refusal_has_its_own_cause_and_fix)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CLEANUP(evlist__deinit) struct evlist evlist = {};
		struct failed_open failure = cases[i].failure;

		assert_ok(evlist__parse(&evlist, cases[i].event));
		failure.evsel = evlist.events.items[0];
		expect_diagnosis(diagnose_open(&failure, &cases[i].permissions), cases[i].cause,
				 cases[i].fix);
	}
}

TEST(a_ring_that_is_too_large_names_the_limit)
{
	expect_diagnosis(diagnose_ring(EPERM, 4 << 20, 1 << 20), "allows 1024 KiB", "ulimit -l");
	expect_diagnosis(diagnose_ring(EPERM, 1 << 20, 4 << 20), "other recordings", "-m");
}

TEST(hidden_kernel_addresses_name_the_setting)
{
	expect_diagnosis(diagnose_kernel_symbols(&(struct permissions){ .kptr_restrict = 1 }),
			 "CAP_SYSLOG", "kptr_restrict=0");
	expect_diagnosis(diagnose_kernel_symbols(
				 &(struct permissions){ .kptr_restrict = 2, .syslog = true }),
			 "everyone", "kptr_restrict=1");
	expect_diagnosis(diagnose_kernel_symbols(&(struct permissions){ .paranoid = 2 }),
			 "paranoid is 2", "paranoid=1");
	assert_null(diagnose_kernel_symbols(&(struct permissions){ .paranoid = 1 }));
	assert_null(diagnose_kernel_symbols(
		&(struct permissions){ .kptr_restrict = 1, .syslog = true }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_refusal_has_its_own_cause_and_fix),
		cmocka_unit_test(a_ring_that_is_too_large_names_the_limit),
		cmocka_unit_test(hidden_kernel_addresses_name_the_setting),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
