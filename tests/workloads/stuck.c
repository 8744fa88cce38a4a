/* stuck: one thread waits for ever for a lock, while the first wakes twenty times a second. */
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t taken = PTHREAD_MUTEX_INITIALIZER;

__attribute__((noinline)) static void *wait_for_lock(void *argument)
{
	pthread_setname_np(pthread_self(), "waiter");
	pthread_mutex_lock(&taken);
	return argument;
}

int main(void)
{
	pthread_t thread;

	pthread_mutex_lock(&taken);
	if (pthread_create(&thread, NULL, wait_for_lock, NULL) != 0)
		return 1;
	for (;;)
		usleep(50000);
}
