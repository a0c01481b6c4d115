"""A child process that publishes: `python -m tests.delivery.writer DIRECTORY MARK ACTION NUMBER`.

kill N    dies by SIGKILL at its Nth step on the disk, or exits with 0 if there are fewer
limit N   can write no file beyond N bytes
repeat N  publishes N runs, starting when its standard input closes
"""

import os
import resource
import signal
import sys
from itertools import count
from pathlib import Path

from reportgen.delivery.store import Store
from tests.delivery.runs import publish


def die_at(step):
    steps = count(1)

    def watch(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir")) and next(steps) == step:
            if writes and arguments[1]:
                Path(arguments[0]).write_bytes(b"half of a fi")
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)


if __name__ == "__main__":
    store, mark, action, number = Store(Path(sys.argv[1])), sys.argv[2], sys.argv[3], int(sys.argv[4])
    if action == "kill":
        die_at(number)
        publish(store, mark, names=["report.html", "report.json"], keep_runs=2)
    elif action == "limit":
        resource.setrlimit(resource.RLIMIT_FSIZE, (number, number))
        publish(store, mark)
    else:
        print("ready", flush=True)
        sys.stdin.read()
        for index in range(number):
            publish(store, f"{mark}{index}")
