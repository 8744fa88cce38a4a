/* Spends its time in inner(), inlined into middle(), inlined into host(). Tests find the marks. */
#define INLINED static inline __attribute__((always_inline))

INLINED void inner(volatile long *counter)
{
	while (--*counter > 0) /* MARK: loop */
		continue;
}

INLINED void middle(volatile long *counter)
{
	inner(counter); /* MARK: middle */
}

void host(volatile long *counter);

__attribute__((noinline)) void host(volatile long *counter)
{
	middle(counter); /* MARK: host */
}

INLINED void launch(volatile long *counter)
{
	host(counter); /* MARK: launch */
}

int main(void)
{
	volatile long counter = 20000000;

	launch(&counter); /* MARK: main */
	return (int)counter;
}
