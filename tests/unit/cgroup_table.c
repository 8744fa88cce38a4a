#include "tests/support/unit.h"

#include "util/session/cgroup_table.h"

#define ID "3f2a9c81d4e5b6a7c8d9e0f1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d5"
#define INNER_ID "0000aaaa11112222333344445555666677778888999900001111222233334444"
#define POD "pod8f1c2d3e_4a5b_6c7d_8e9f_0a1b2c3d4e5f"

TEST(containers_are_named_by_short_id_or_unit)
{
	static const char *const cases[][2] = {
		{ "/docker/" ID, "3f2a9c81d4e5" },
		{ "/system.slice/docker-" ID ".scope", "3f2a9c81d4e5" },
		{ "/system.slice/docker-" ID ".scope/system.slice/cron.service", "3f2a9c81d4e5" },
		{ "/docker/" ID "/docker/" INNER_ID, "0000aaaa1111" },
		{ "/machine.slice/libpod-" ID ".scope/container", "3f2a9c81d4e5" },
		{ "/kubepods/burstable/" POD "/" ID, "3f2a9c81d4e5" },
		{ "/kubepods.slice/kubepods-" POD ".slice/crio-" ID ".scope", "3f2a9c81d4e5" },
		{ "/kubepods.slice/kubepods-" POD ".slice/cri-containerd-" ID ".scope",
		  "3f2a9c81d4e5" },
		{ "/system.slice/containerd.service/kubepods-" POD ".slice:cri-containerd:" ID,
		  "3f2a9c81d4e5" },
		{ "/system.slice/nginx.service/workers", "nginx.service" },
		{ "/user.slice/user-1001.slice/session-4.scope", "session-4.scope" },
		{ "/user.slice/user-1001.slice", "user-1001.slice" },
		{ "/jobs/" ID "0", "/jobs/" ID "0" },
		{ "/", "/" },
	};
	CLEANUP(names__deinit) struct names names = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct name *path = names__add(&names, cases[i][0]);

		assert_string_equal(cgroup_path__container(path, &names)->raw, cases[i][1]);
	}
}

TEST(a_subtree_ends_at_a_slash)
{
	assert_true(cgroup_path__is_within("/web/api", "web"));
	assert_true(cgroup_path__is_within("/web", "/web/"));
	assert_true(cgroup_path__is_within("/web", "/"));
	assert_false(cgroup_path__is_within("/website", "/web"));
	assert_false(cgroup_path__is_within("/", "/web"));
	assert_false(cgroup_path__is_within("unknown", "/"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(containers_are_named_by_short_id_or_unit),
		cmocka_unit_test(a_subtree_ends_at_a_slash),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
