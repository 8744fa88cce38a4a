"""split.py MODE SECONDS: spends its CPU time in known ways."""

import os
import sys
import time
import zlib

SECONDS = float(sys.argv[2])
END = time.monotonic() + SECONDS


def heavy(count):
    total = 0
    for i in range(3 * count):
        total += i * i  # the line of heavy
    return total


def light(count):
    total = 0
    for i in range(count):
        total += i * i
    return total


def both():
    """75% and 25%, by the clock of the thread."""
    while time.monotonic() < END:
        for function, share in ((heavy, 0.003), (light, 0.001)):
            until = time.thread_time() + share
            while time.thread_time() < until:
                function(600 if function is heavy else 1800)


def threads():
    import threading

    workers = [threading.Thread(target=both) for _ in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def forks():
    if os.fork() == 0:
        both()
        os._exit(0)
    os.wait()


def numbers():
    while time.monotonic() < END:
        yield heavy(2000)


def generators():
    sum(numbers())


async def serve(pause):
    while time.monotonic() < END:
        heavy(20000)
        await pause(0)


def coroutines():
    import asyncio

    asyncio.run(serve(asyncio.sleep))


def pack(blob):
    return zlib.compress(blob, 9)


def native():
    blob = os.urandom(1 << 12).hex().encode() * 64
    while time.monotonic() < END:
        pack(blob)


def nap():
    time.sleep(0.05)


def sleeps():
    while time.monotonic() < END:
        nap()


def größe_測定():
    heavy(20000)


def letters():
    while time.monotonic() < END:
        größe_測定()


def descend(depth):
    return descend(depth - 1) if depth else heavy(100000)


def deep():
    while time.monotonic() < END:
        descend(800)


def replaced():
    """made_N takes the address of the last one, and calls only callee_(N % 2)."""
    number = 0
    while time.monotonic() < END:
        names = {"callee": (callee_0, callee_1)[number % 2]}
        exec(f"def made_{number}(): callee()\nmade_{number}()", names)
        names.clear()
        number += 1


def callee_0():
    light(30000)


def callee_1():
    light(30000)


globals()[sys.argv[1]]()
