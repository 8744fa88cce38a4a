/* roots MODE: runs leaf() under the first function of a thread or a fiber, or in remapped code. */
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, ROUNDS = 300000000 };

void leaf(void);
void *run(void *argument);

static inline __attribute__((always_inline)) void inlined_loop(void)
{
	for (long left = ROUNDS; left--;)
		__asm__ volatile("nop");
}

__attribute__((noinline, aligned(PAGE), section(".text.last"))) void leaf(void)
{
	inlined_loop();
}

__attribute__((noinline)) void *run(void *argument)
{
	leaf();
	return argument;
}

/* musl has no fibers. */
static void run_in_fiber(void)
{
#ifdef __GLIBC__
	static char stack[16 * PAGE];
	ucontext_t home, away;

	getcontext(&away);
	away.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	away.uc_link = &home;
	makecontext(&away, (void (*)(void))run, 0);
	swapcontext(&home, &away);
#endif
}

/* As servers do for huge pages. */
static void remap_leaf(void)
{
	static char copy[PAGE];
	void *page = (void *)leaf;

	memcpy(copy, page, PAGE);
	page = mmap(page, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
		    0);
	mprotect(memcpy(page, copy, PAGE), PAGE, PROT_READ | PROT_EXEC);
}

int main(int count, char **words)
{
	const char *mode = count > 1 ? words[1] : "";
	pthread_t thread;

	if (strcmp(mode, "remapped") == 0) {
		remap_leaf();
		for (int left = count > 2 ? 1000 : 0; left--;)
			run(NULL);
	}
	if (strcmp(mode, "fiber") == 0)
		run_in_fiber();
	else if (strcmp(mode, "thread") == 0 && pthread_create(&thread, NULL, run, NULL) == 0)
		pthread_join(thread, NULL);
	else
		run(NULL);
	return 0;
}
