"""Start `beltsort` processes by forking one that has done the imports.

Importing takes two seconds of a core, and the tests start hundreds of servers. Each is still a real
process of its own, which runs the real command and can be frozen or killed.
"""

import atexit
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache

from tests.support.tools import eventually

_PROGRAM = """
import gc, json, os, signal, socket, sys
gc.disable()
import alembic.command, alembic.config, alembic.ddl, uvloop, sqlalchemy.dialects.postgresql.psycopg
import beltsort.cli.commands, beltsort.main, beltsort.store.postgres, beltsort.store.sqlite
gc.freeze()
gc.enable()

def orders():
    # Returns in the new process. Its parent stays behind to report how it ended.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=int(sys.argv[1])) as test:
        while True:
            message, files, _, _ = socket.recv_fds(test, 1 << 20, 2)
            if not message:
                sys.exit()
            if not os.fork():
                break
            for file in files:
                os.close(file)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    log, report = files
    if pid := os.fork():
        os.write(report, pid.to_bytes(4))
        os.write(report, os.waitpid(pid, 0)[1].to_bytes(4))
        os._exit(0)
    for output in (1, 2):
        os.dup2(log, output)
    for file in files:
        os.close(file)
    return json.loads(message)

arguments, folder, environment = orders()
os.chdir(folder)
os.environ.clear()
os.environ.update(environment)
sys.argv = ["beltsort", *arguments]
beltsort.cli.main()
"""
_starting = threading.Lock()


@cache
def _launcher():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        command = [sys.executable, "-P", "-c", _PROGRAM, str(theirs.fileno())]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours


class Forked:
    """A `beltsort` process, with the parts of `subprocess.Popen` that the tests use."""

    def __init__(self, arguments, log, folder, environment):
        self.returncode = None
        self._waiting = threading.Lock()
        self._report, theirs = os.pipe()
        order = json.dumps([arguments, folder, environment], default=str).encode()
        with _starting:
            socket.send_fds(_launcher(), [order], [log.fileno(), theirs])
        os.close(theirs)
        self.pid = int.from_bytes(os.read(self._report, 4))
        assert self.pid, "the launcher has failed"

    def poll(self):
        with self._waiting:
            if self.returncode is None and self._has_ended():
                status = int.from_bytes(os.read(self._report, 4))
                self.returncode = os.waitstatus_to_exitcode(status)
                os.close(self._report)
        return self.returncode

    def wait(self, timeout=60):
        eventually(lambda: self.poll() is not None, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def _has_ended(self):
        report = select.poll()
        report.register(self._report, select.POLLIN)
        return bool(report.poll(0))
