#!/usr/bin/python3
"""watch_tasks.py USER: prints each fork, exec and exit among the processes of a user."""
import pwd
import sys

import perf


def watch(uid: int) -> None:
    cpus = perf.cpu_map()
    threads = perf.thread_map(uid=uid)
    tasks = perf.evsel(type=perf.TYPE_SOFTWARE, config=perf.COUNT_SW_DUMMY, task=1, comm=1)
    tasks.open(cpus=cpus, threads=threads, inherit=True)
    events = perf.evlist(cpus, threads)
    events.add(tasks)
    events.mmap()
    print(f"watching {len(threads)} threads", flush=True)
    while True:
        events.poll()
        for cpu in cpus:
            while event := events.read_on_cpu(cpu):
                print(ascii(repr(event))[1:-1], flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    user = sys.argv[1]
    watch(int(user) if user.isdigit() else pwd.getpwnam(user).pw_uid)
