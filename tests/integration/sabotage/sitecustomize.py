"""On PYTHONPATH, this kills a whole run just before its Nth write or request that matches."""

import os
import re
import signal
import sys

LEFT, _, PATTERN = os.environ["KILL_AT"].partition(" ")
LEFT = int(LEFT)


def watch(event, arguments):
    global LEFT
    is_write = event == "open" and "w" in str(arguments[1])
    if is_write or event in ("os.rename", "http.client.send"):
        LEFT -= bool(re.search(PATTERN, repr(arguments)[:1000]))
        if not LEFT:
            os.killpg(0, signal.SIGKILL)


sys.addaudithook(watch)
