"""What the benchmarks share: running the program as a user does, and measuring it from outside."""

import os
import subprocess
import sys
import time
from pathlib import Path

PROGRAM = (sys.executable, "-m", "fairhearing")


def measure(*command, exit_code=0, **options):
    """A command's seconds and peak memory in MB. It must end in `exit_code`. Needs POSIX."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != exit_code:
        sys.exit(f"failed: {command}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return time.perf_counter() - started, megabytes


def data_file(name):
    """A file of the public data sets."""
    if not os.environ.get("FAIRHEARING_DATA"):
        sys.exit("Set FAIRHEARING_DATA to the folder of public data sets.")
    return Path(os.environ["FAIRHEARING_DATA"], name)
