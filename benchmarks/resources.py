"""The wall time of a command, and the most memory that it and all its child processes held at once.

python benchmarks/resources.py make repro
"""

import json
import sys
import time
from contextlib import suppress

import psutil


def resident_bytes(root: psutil.Process) -> int:
    """Shared libraries count once for each process, so this errs on the high side."""
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


if __name__ == "__main__":
    started, peak = time.monotonic(), 0
    command = psutil.Popen(sys.argv[1:])
    while command.poll() is None:
        peak = max(peak, resident_bytes(command))
        time.sleep(0.25)
    print(json.dumps({"seconds": round(time.monotonic() - started), "peak_gigabytes": round(peak / 1e9, 2)}))
    sys.exit(command.returncode)
