"""Runs a command, then prints its seconds and peak bytes as a last line.

A child's peak memory starts from its parent's, so the parent must be a process as small as this.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"\n{time.perf_counter() - start} {peak_bytes}")
    sys.exit(os.waitstatus_to_exitcode(status))
