/*
 * Puts the heap on huge pages, where the system allows them on request. Faulting one in costs a
 * fifth as much as its small pages, which is a tenth of the time that a large recording takes.
 */
#pragma once

/* For the whole process, and for good. It costs a few megabytes, so it is not for small jobs. */
void huge_heap__enable(void);
