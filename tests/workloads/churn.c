/*
 * churn UID SECONDS PROCESSES BINARIES JITS CONTAINERS [CGROUP]: what a build machine does, spread
 * evenly over the time. Run it as root in a directory that the uid may read: its children take that
 * uid, unless it is 0.
 *
 * A binary is a copy of this program with a build-id of its own, whose hot function is
 * fresh_NNNNNN. A container runs one from a file system of its own, as boxed_NNNNNN, and in a new
 * cgroup below CGROUP. A JIT's code is jitted_NNNNNN. Each file is removed as soon as its process
 * has ended.
 */
#include "tests/workloads/countdown.h"
#include "tests/workloads/spin.h"

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum kind { PROCESS, BINARY, JIT, CONTAINER, KINDS };

/* A child waits for a moment before it ends, so that even a busy recorder finds it alive. */
enum { BUSY_MS = 12, LINGER_MICROSECONDS = 250000, MOST_CHILDREN = 4096, TEXT_SIZE = 256 };

struct child {
	pid_t pid;
	enum kind kind;
	unsigned int number;
};

static struct child children[MOST_CHILDREN];
static char image[1 << 20];
static size_t image_size;
static const char *cgroup;
static uid_t uid;

void churn_000000(void);

PROFILED void churn_000000(void)
{
	spin_for_ms(BUSY_MS);
}

static void write_copy(const char *path, const char *prefix, unsigned int number)
{
	static const char note[] = "\x14\0\0\0\x03\0\0\0GNU";
	static char copy[sizeof(image)];
	char old[TEXT_SIZE], name[TEXT_SIZE];
	const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0755);

	memcpy(copy, image, image_size);
	snprintf(old, sizeof(old), "churn_%06d", 0);
	snprintf(name, sizeof(name), "%s_%06u", prefix, number);
	for (char *at; (at = memmem(copy, image_size, old, strlen(old)));)
		memcpy(at, name, strlen(old));
	memcpy((char *)memmem(copy, image_size, note, sizeof(note)) + sizeof(note), name,
	       strlen(old));
	if (fd < 0 || write(fd, copy, image_size) != (ssize_t)image_size || close(fd) < 0)
		err(EXIT_FAILURE, "%s", path);
}

static void enter_container(unsigned int number)
{
	char path[TEXT_SIZE];

	if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 ||
	    mount("box", "box", "tmpfs", 0, NULL) < 0)
		err(EXIT_FAILURE, "cannot make a container");
	write_copy("box/program", "boxed", number);
	if (!cgroup)
		return;
	snprintf(path, sizeof(path), "%s/box-%u", cgroup, number);
	mkdir(path, 0755);
	snprintf(path, sizeof(path), "%s/box-%u/cgroup.procs", cgroup, number);
	if (write(open(path, O_WRONLY | O_CLOEXEC), "0", 1) < 0)
		err(EXIT_FAILURE, "%s", path);
}

static void run_jit(unsigned int number)
{
	char path[TEXT_SIZE];
	char *const address = (void *)0x50000000;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

	const int map = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);

	dprintf(map, "%lx %zx jitted_%06u\n", (unsigned long)address, sizeof(countdown), number);
	if (mmap(address, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	memcpy(address, countdown, sizeof(countdown));
	__builtin___clear_cache(address, address + sizeof(countdown));
	for (const uint64_t end = cpu_time_ms() + BUSY_MS; cpu_time_ms() < end;)
		((void (*)(long))address)(100000);
}

static void become(enum kind kind, unsigned int number)
{
	char path[TEXT_SIZE], argument[TEXT_SIZE];

	snprintf(path, sizeof(path), "./fresh-%u", number);
	snprintf(argument, sizeof(argument), "%u", number);
	if (kind == BINARY)
		write_copy(path, "fresh", number);
	if (kind == CONTAINER)
		enter_container(number);
	if (uid && setuid(uid) < 0)
		err(EXIT_FAILURE, "setuid");
	if (kind == PROCESS)
		execl("/bin/true", "true", NULL);
	else if (kind == JIT)
		execl("/proc/self/exe", "jit", "jit", argument, NULL);
	else
		execl(kind == BINARY ? path : "box/program", "program", "spin", NULL);
	err(EXIT_FAILURE, "exec");
}

static void clean_up_after(const struct child *child)
{
	char path[TEXT_SIZE];

	if (child->kind == BINARY)
		snprintf(path, sizeof(path), "fresh-%u", child->number);
	else if (child->kind == JIT)
		snprintf(path, sizeof(path), "/tmp/perf-%d.map", child->pid);
	else if (child->kind == CONTAINER && cgroup)
		snprintf(path, sizeof(path), "%s/box-%u", cgroup, child->number);
	else
		return;
	if (remove(path) < 0)
		err(EXIT_FAILURE, "%s", path);
}

static struct child *find_child(pid_t pid)
{
	for (struct child *child = children; child < children + MOST_CHILDREN; child++) {
		if (child->pid == pid)
			return child;
	}
	errx(EXIT_FAILURE, "too many children");
}

static void reap(int options)
{
	int status = 0;

	for (pid_t pid; (pid = waitpid(-1, &status, options)) > 0;) {
		if (status)
			errx(EXIT_FAILURE, "a child ended with status %#x", status);
		clean_up_after(find_child(pid));
		find_child(pid)->pid = 0;
	}
}

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void churn(double seconds, char **counts)
{
	const double start = seconds_now();
	unsigned int started[KINDS] = {};

	for (double share = 0; share < 1; usleep(2000)) {
		share = (seconds_now() - start) / seconds;
		for (enum kind kind = 0; kind < KINDS; kind++) {
			while (started[kind] <
			       strtod(counts[kind], NULL) * (share < 1 ? share : 1)) {
				const pid_t pid = fork();

				if (pid < 0)
					err(EXIT_FAILURE, "fork");
				if (!pid)
					become(kind, started[kind]);
				*find_child(0) = (struct child){ pid, kind, started[kind]++ };
				reap(WNOHANG);
			}
		}
		reap(WNOHANG);
	}
	reap(0);
}

int main(int argc, char **argv)
{
	if (argc == 2 || argc == 3) {
		if (argc == 3)
			run_jit(strtoul(argv[2], NULL, 10));
		else
			churn_000000();
		return usleep(LINGER_MICROSECONDS);
	}
	if (argc < 3 + KINDS)
		errx(EXIT_FAILURE,
		     "usage: churn UID SECONDS PROCESSES BINARIES JITS CONTAINERS [CGROUP]");
	image_size = read(open("/proc/self/exe", O_RDONLY | O_CLOEXEC), image, sizeof(image));
	uid = strtoul(argv[1], NULL, 10);
	cgroup = argv[3 + KINDS];
	mkdir("box", 0755);
	churn(strtod(argv[2], NULL), argv + 3);
	return rmdir("box");
}
