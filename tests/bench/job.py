"""job.py [ROUNDS]: recursive, pure Python. Without ROUNDS, it times a round for each line."""

import ast
import difflib
import inspect
import pprint
import sys
import time

SOURCE = inspect.getsource(inspect.getmodule(pprint.pformat))


def one_round():
    text = ast.unparse(ast.parse(SOURCE))
    return pprint.pformat(list(difflib.unified_diff(SOURCE.split("\n"), text.split("\n"))))


if sys.argv[1:]:
    for _ in range(int(sys.argv[1])):
        one_round()
else:
    for line in sys.stdin:
        start = time.perf_counter_ns()
        one_round()
        print(time.perf_counter_ns() - start, flush=True)
