/*
 * waits KIND [SECONDS]: a thread named "subject" waits in one way for about three quarters of that
 * time, and prints how long its life and those waits were by its own clock.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
#define STEP 0.06 /* each wait's length */

enum { WORKERS = 4, PAGE = 4096, PAGES = 1024 };

pthread_mutex_t g_cache_mu = PTHREAD_MUTEX_INITIALIZER, g_index_mu = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t g_work = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t both_hold;
static double deadline;
static int near_end, far_end;
static char *pages;
static volatile int calls;

static double read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

/* What it has run, and waited for a CPU. */
static double time_not_blocked(void)
{
	char line[128] = "";
	const int fd = open("/proc/thread-self/schedstat", O_RDONLY);
	const char *second = read(fd, line, sizeof(line) - 1) > 0 ? strchr(line, ' ') : NULL;

	close(fd);
	return read_clock(CLOCK_THREAD_CPUTIME_ID) + (second ? strtod(second, NULL) / 1e9 : 0);
}

static void check(long result)
{
	if (result < 0) {
		perror("waits");
		exit(2);
	}
}

KEEP static void compute(double seconds)
{
	for (const double end = now() + seconds; now() < end;) {
		for (int i = 0; i < 10000; i++)
			calls++;
	}
}

KEEP static void nap(void)
{
	usleep((useconds_t)(STEP * 1e6));
	calls++;
}

struct job {
	const char *name;
	void (*step)(void);
};

static void *repeat(void *argument)
{
	const struct job *job = argument;

	prctl(PR_SET_NAME, job->name);
	for (;;)
		job->step();
	return NULL;
}

static void start(const struct job *job)
{
	pthread_create(&(pthread_t){ 0 }, NULL, repeat, (void *)job);
}

#define START(name, step)                                                                          \
	do {                                                                                       \
		static const struct job job = { name, step };                                      \
		start(&job);                                                                       \
	} while (0)

KEEP static void compact_cache(void)
{
	pthread_mutex_lock(&g_cache_mu);
	nap();
	pthread_mutex_unlock(&g_cache_mu);
	usleep(5000);
	calls++;
}

KEEP static void cache_update(void)
{
	pthread_mutex_lock(&g_cache_mu); /* the contended line */
	calls++;
	pthread_mutex_unlock(&g_cache_mu);
}

static void work(void)
{
	cache_update();
	compute(0.002);
}

KEEP static void await_work(void)
{
	pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&own);
	pthread_cond_wait(&g_work, &own);
	pthread_mutex_unlock(&own);
}

KEEP static void take_both(pthread_mutex_t *first, pthread_mutex_t *second)
{
	pthread_mutex_lock(first);
	pthread_barrier_wait(&both_hold);
	pthread_mutex_lock(second);
	calls++;
}

static void cache_then_index(void)
{
	take_both(&g_cache_mu, &g_index_mu);
}

static void index_then_cache(void)
{
	take_both(&g_index_mu, &g_cache_mu);
}

KEEP static void save_journal(void)
{
	check(pwrite(near_end, pages, (size_t)PAGES * PAGE, 0));
	check(fsync(near_end));
}

KEEP static void answer_late(void)
{
	nap();
	check(write(far_end, "x", 1));
}

KEEP static void fetch_answer(void)
{
	check(read(near_end, (char[1]){ 0 }, 1));
}

static void connect_over_loopback(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	const int listener = socket(AF_INET, SOCK_STREAM, 0);

	check(bind(listener, (struct sockaddr *)&address, sizeof(address)));
	check(listen(listener, 1));
	check(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) }));
	check(near_end = socket(AF_INET, SOCK_STREAM, 0));
	check(connect(near_end, (struct sockaddr *)&address, sizeof(address)));
	check(far_end = accept(listener, NULL, NULL));
	printf("port %d\n", ntohs(address.sin_port));
}

static void serve_fault(void)
{
	struct uffd_msg fault;

	check(read(far_end, &fault, sizeof(fault)));
	nap();
	ioctl(far_end, UFFDIO_ZEROPAGE,
	      &(struct uffdio_zeropage){ .range = { fault.arg.pagefault.address, PAGE } });
}

static void make_pages_slow(void)
{
	check(far_end = (int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY));
	check(ioctl(far_end, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }));
	check(ioctl(far_end, UFFDIO_REGISTER,
		    &(struct uffdio_register){ { (uintptr_t)pages, (size_t)PAGES * PAGE },
					       UFFDIO_REGISTER_MODE_MISSING }));
	START("pager", serve_fault);
}

KEEP static void touch_page(void)
{
	static size_t next;

	calls += pages[next++ % PAGES * PAGE];
}

KEEP static void await_child(void)
{
	if (!fork()) {
		prctl(PR_SET_NAME, "child");
		nap();
		_exit(0);
	}
	check(wait(NULL));
}

KEEP static void poll_nothing(void)
{
	check(poll(NULL, 0, (int)(STEP * 1000)));
}

KEEP static void stop_for_a_while(void)
{
	const pid_t child = fork();

	if (!child) {
		prctl(PR_SET_NAME, "child");
		nap();
		for (;; usleep(1000))
			check(kill(getppid(), SIGCONT));
	}
	raise(SIGSTOP);
	kill(child, SIGKILL);
	check(wait(NULL));
}

static void do_nothing(void)
{
}

static void (*prepare(const char *kind))(void)
{
	int ends[2];

	if (!strcmp(kind, "lock") || !strcmp(kind, "crowd")) {
		START("janitor", compact_cache);
		for (int i = 0; i < WORKERS && !strcmp(kind, "crowd"); i++) {
			START("worker", work);
			START("spare", await_work);
		}
		return !strcmp(kind, "lock") ? cache_update : nap;
	}
	if (!strcmp(kind, "deadlock")) {
		pthread_barrier_init(&both_hold, NULL, 2);
		START("left", cache_then_index);
		START("right", index_then_cache);
		return nap;
	}
	if (!strcmp(kind, "disk")) {
		check(near_end = open("journal", O_WRONLY | O_CREAT, 0600));
		return save_journal;
	}
	if (!strcmp(kind, "memory")) {
		make_pages_slow();
		return touch_page;
	}
	if (!strcmp(kind, "network")) {
		connect_over_loopback();
	} else if (!strcmp(kind, "pipe")) {
		check(pipe(ends));
		near_end = ends[0];
		far_end = ends[1];
	} else if (!strcmp(kind, "other")) {
		check(near_end = posix_openpt(O_RDWR | O_NOCTTY));
		check(unlockpt(near_end));
		check(far_end = open(ptsname(near_end), O_WRONLY | O_NOCTTY));
	}
	if (near_end) {
		START("peer", answer_late);
		return fetch_answer;
	}
	if (!strcmp(kind, "child") || !strcmp(kind, "poll"))
		return !strcmp(kind, "child") ? await_child : poll_nothing;
	if (!strcmp(kind, "stopped") || !strcmp(kind, "sleep"))
		return !strcmp(kind, "stopped") ? stop_for_a_while : nap;
	check(-!!strcmp(kind, "running"));
	return do_nothing;
}

static void *be_subject(void *argument)
{
	const double start = now();
	const struct job *job = argument;

	prctl(PR_SET_NAME, job->name);
	while (now() < deadline) {
		if (job->step != nap && job->step != save_journal)
			compute(job->step == cache_update ? 0.002 : STEP / 4);
		job->step();
	}

	const double life = now() - start;

	printf("life %.6f\nblocked %.6f\nran %.6f\n", life, life - time_not_blocked(),
	       read_clock(CLOCK_THREAD_CPUTIME_ID));
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t subject;

	pages = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	deadline = now() + (argc > 2 ? strtod(argv[2], NULL) : 1);

	struct job job = { "subject", prepare(argc > 1 ? argv[1] : "running") };

	pthread_create(&subject, NULL, be_subject, &job);
	return pthread_join(subject, NULL);
}
