/* split [MILLISECONDS]: spends 75% of its CPU time in three_quarters() and 25% in one_quarter(). */
#include "tests/workloads/spin.h"

#include <stdlib.h>

static PROFILED void three_quarters(uint64_t total)
{
	spin_for_ms(total * 3 / 4);
}

static PROFILED void one_quarter(uint64_t total)
{
	spin_for_ms(total / 4);
}

int main(int argc, char **argv)
{
	const uint64_t total = argc > 1 ? strtoull(argv[1], NULL, 10) : 400;

	three_quarters(total);
	one_quarter(total);
	return 0;
}
