#include "tests/support/unit.h"

#include "tests/support/sysfs.h"
#include "util/base/alloc.h"
#include "util/system/container.h"
#include "util/system/container_names.h"
#include "util/system/users.h"

#define ID "3f2a9c81d4e5b6a7c8d9e0f1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d5"
#define INNER_ID "0000aaaa11112222333344445555666677778888999900001111222233334444"
#define POD "pod8f1c2d3e_4a5b_6c7d_8e9f_0a1b2c3d4e5f"

TEST(paths_name_containers_jobs_and_units)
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
		{ "/lxc.payload.web1/system.slice/nginx.service", "web1" },
		{ "/lxc.monitor.web1", "web1" },
		{ "/lxc/104/ns/system.slice/nginx.service", "104" },
		{ "/lxc.payload.web1/system.slice/docker-" ID ".scope", "3f2a9c81d4e5" },
		{ "/machine.slice/systemd-nspawn@my\\x2dbox.service/payload/init.scope", "my-box" },
		{ "/machine.slice/machine-my\\x2dbox.scope/payload/system.slice/cron.service",
		  "my-box" },
		{ "/machine.slice/box.scope/payload", "box" },
		{ "/machine.slice/machine-qemu\\x2d1\\x2dvm\\x2d1.scope/libvirt/vcpu0", "vm-1" },
		{ "/machine.slice/machine-lxc\\x2d11111\\x2dbox.scope", "box" },
		{ "/machine/qemu-2-vm2.libvirt-qemu/emulator", "vm2" },
		{ "/system.slice/slurmstepd.scope/job_123/step_0/user/task_0", "job_123" },
		{ "/system.slice/n1_slurmstepd.scope/s5K1KKYAYG5D00/step_batch", "s5K1KKYAYG5D00" },
		{ "/system.slice/slurmstepd.scope/system", "slurmstepd.scope" },
		{ "/slurm/uid_1001/job_77/step_0", "job_77" },
		{ "/jobs/job_77", "/jobs/job_77" },
		{ "/jobs/" ID "0", "/jobs/" ID "0" },
		{ "/", "/" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CLEANUP(container__deinit) struct container container;

		container__init(&container, cases[i][0]);
		assert_string_equal(container.name, cases[i][1]);
	}
}

TEST(a_subtree_ends_at_a_slash)
{
	assert_true(cgroup_path__is_within("/web/api", "web"));
	assert_true(cgroup_path__is_within("/web", "/web/"));
	assert_true(cgroup_path__is_within("/web", "/"));
	assert_true(cgroup_path__is_within("/web/api", "/sys/fs/cgroup/web"));
	assert_true(cgroup_path__is_within("/web/api", "/sys/fs/cgroup/perf_event/web/"));
	assert_false(cgroup_path__is_within("/website", "/web"));
	assert_false(cgroup_path__is_within("/", "/web"));
	assert_false(cgroup_path__is_within("unknown", "/"));
}

TEST(a_container_is_meant_by_its_name_its_pod_or_its_id)
{
	static const char *const meant[] = {
		"shop/cart-1/api",    "shop/cart-1", "shop",   "3F2A", ID,
		("containerd://" ID), "shop/c…/api", "sh...pi"
	};
	static const char *const others[] = { "shop/cart", "api", "3f2", "2a9c", "", "shop...x" };

	for (size_t i = 0; i < ARRAY_SIZE(meant); i++)
		assert_true(container__is_meant(meant[i], "/kubepods/" ID, "shop/cart-1/api"));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_false(container__is_meant(others[i], "/kubepods/" ID, "shop/cart-1/api"));
}

/* 'name' is NULL if none must be found. */
static void assert_found(const char *files, const char *cgroup, const char *name)
{
	sysfs__make(files);

	CLEANUP(container_names__deinit) struct container_names names = { getenv("SYSFS_PATH") };
	AUTO_FREE char *found = container_names__find(&names, cgroup);

	sysfs__remove(NULL);
	assert_string_equal(found ?: "(none)", name ?: "(none)");
}

#define DOCKER_CONFIG "/containers/" ID "/config.v2.json "
#define TASK "/io.containerd.runtime.v2.task/k8s.io/" ID "/config.json "
#define LIST                                                                                       \
	"[{\"id\":\"" INNER_ID "\",\"names\":[\"other\"]},{\"id\":\"" ID "\",\"names\":[\"db\"]}]" \
	"\n"
#define KUBELET_LABELS                                                                             \
	"{\"io.kubernetes.pod.namespace\":\"shop\",\"io.kubernetes.pod.name\":\"cart\",\"io."      \
	"kubernetes.container.name\":\"api\"}"
#define SANDBOX                                                                                    \
	"\"io.kubernetes.cri.sandbox-namespace\":\"shop\",\"io.kubernetes.cri.sandbox-name\":"     \
	"\"cart\""

TEST(each_runtime_has_its_own_files)
{
	static const char *const cases[][2] = {
		{ "/var/lib/docker" DOCKER_CONFIG "{\"Driver\":{\"Name\":\"no\"},\"Memory\":"
		  "18446744073709551615,\"Name\":\"/ci-runner\"}\n",
		  "ci-runner" },
		{ "/etc/docker/daemon.json {\"data-root\": \"/srv/d\"}\n/srv/d" DOCKER_CONFIG
		  "{\"Name\":\"/web\"}\n",
		  "web" },
		{ "/var/lib/docker" DOCKER_CONFIG
		  "{\"Name\":\"/k8s_x\",\"Config\":{\"Labels\":" KUBELET_LABELS "}}\n",
		  "shop/cart/api" },
		{ "/var/lib/containers/storage/overlay-containers/containers.json " LIST, "db" },
		{ "/var/lib/containers/storage/vfs-containers/volatile-containers.json " LIST,
		  "db" },
		{ "/etc/containers/storage.conf graphroot = "
		  "\"/srv/p\"\n/srv/p/overlay-containers/containers.json " LIST,
		  "db" },
		{ "/run/containers/storage/overlay-containers/" ID
		  "/userdata/config.json {\"annotations\":" KUBELET_LABELS "}\n",
		  "shop/cart/api" },
		{ "/run/containerd" TASK "{\"annotations\":{" SANDBOX
		  ",\"io.kubernetes.cri.container-name\":\"api\"}}\n",
		  "shop/cart/api" },
		{ "/run/k3s/containerd" TASK "{\"annotations\":{" SANDBOX "}}\n", "shop/cart/POD" },
		{ "/run/containerd" TASK "{\"annotations\":{\"nerdctl/name\":\"tool\"}}\n",
		  "tool" },
		{ "/var/lib/docker" DOCKER_CONFIG "{\"Name\":\"/cut\n", NULL },
		{ "/var/lib/docker" DOCKER_CONFIG "{\"Name\":[7]}\n", NULL },
		{ "/var/lib/containers/storage/overlay-containers/containers.json [7,{\"id\":\"" ID
		  "\"}]\n",
		  NULL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_found(cases[i][0], "/some.slice/any-" ID ".scope/inner", cases[i][1]);
}

TEST(a_rootless_runtime_has_them_in_its_users_home)
{
	AUTO_FREE char *home = users__home(0);
	AUTO_FREE char *files = xasprintf(
		"%s/.local/share/containers/storage/overlay-containers/containers.json " LIST,
		home);

	assert_found(files,
		     "/user.slice/user-0.slice/user@0.service/user.slice/libpod-" ID ".scope",
		     "db");
	assert_found(files, "/machine.slice/libpod-" ID ".scope", NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_name_containers_jobs_and_units),
		cmocka_unit_test(a_subtree_ends_at_a_slash),
		cmocka_unit_test(a_container_is_meant_by_its_name_its_pod_or_its_id),
		cmocka_unit_test(each_runtime_has_its_own_files),
		cmocka_unit_test(a_rootless_runtime_has_them_in_its_users_home),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
