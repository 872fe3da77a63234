"""A program that ends right after reading a table must not be aborted by Arrow's threads."""

import subprocess
import sys

import pandas as pd
import pytest

from cvicore.resources import DASHBOARD

# Each child shares one core with Arrow's threads and outranks them, so they lag as on a busy machine.
READ_AND_EXIT = """
import contextlib, gc, os, sys
import pandas, pyarrow.parquet
from cvicore.errors import InputError
from cvicore.reading.formats.files import Upload, read_table

def read():
    with contextlib.suppress(InputError):
        read_table(Upload("a", data))

data = sys.stdin.buffer.read()
gc.freeze()
for _ in range(20):
    if not os.fork():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        for _ in range(3):
            read()
        for thread in set(map(int, os.listdir("/proc/self/task"))) - {os.getpid()}:
            os.sched_setscheduler(thread, os.SCHED_IDLE, os.sched_param(0))
        read()
        sys.exit()
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""
FILES = {
    "plain": b"truth,k\n1,2\n",
    "with a comment": b"truth,k\n1,2\n# checked\n3,4\n",
    "parquet": pd.DataFrame({"truth": ["a", "b"], "k": [1, 2]}).to_parquet(),
}


@pytest.mark.skipif(sys.platform != "linux", reason="sets the priority of single threads")
@pytest.mark.parametrize("kind", FILES)
@pytest.mark.slow
def test_a_program_ends_cleanly_while_arrows_threads_lag(kind):
    codes = subprocess.check_output([sys.executable, "-c", READ_AND_EXIT], input=FILES[kind], cwd=DASHBOARD)
    assert codes.split() == [b"0"] * 20
