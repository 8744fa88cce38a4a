"""Uses the module perf as tuned does, but on this process alone, and prints what it learns."""
import os
import select

import perf

cpus, threads = perf.cpu_map(), perf.thread_map(os.getpid())
tasks = perf.evsel(type=perf.TYPE_SOFTWARE, config=perf.COUNT_SW_DUMMY, task=1, comm=1, mmap=0,
                   freq=0, wakeup_events=1, watermark=1,
                   sample_type=perf.SAMPLE_TID | perf.SAMPLE_CPU)
tasks.open(cpus=cpus, threads=threads)
events = perf.evlist(cpus, threads)
events.add(tasks)
events.mmap(pages=8)
print(list(perf.cpu_map("0-1,5")), len(threads), list(perf.thread_map()), len(events))

poll = select.poll()
files = events.get_pollfd()
for file in files:
    poll.register(file)
with open("/proc/self/comm", "w") as comm:
    comm.write("renamed")
assert poll.poll(10000)
[(cpu, event)] = [(cpu, event) for cpu in cpus if (event := events.read_on_cpu(cpu))]
print(event.type == perf.RECORD_COMM, event.tid == os.getpid(), event.comm, event.sample_cpu == cpu,
      flush=True)

for file in events.get_pollfd():
    os.close(file.name)
failures = []
for attempt in (lambda: perf.thread_map(2**22 + 1),
                lambda: perf.evsel(type=99).open(cpus, threads)):
    try:
        attempt()
    except Exception as error:
        failures.append("OSError" if isinstance(error, OSError) else repr(error))
print(*failures)
