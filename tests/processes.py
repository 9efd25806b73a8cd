"""Starts Thoughtline's commands. A new interpreter spends over a second on imports, so most are forked instead."""

import multiprocessing
import os
import subprocess
import sys
import threading
from contextlib import chdir, suppress
from functools import cache
from multiprocessing.connection import Connection, wait
from pathlib import Path
from subprocess import DEVNULL, PIPE

from evaluation.client import executable
from tests import launcher

ROOT = Path(__file__).parent.parent

_CAN_FORK = sys.platform == "linux"
# Starting a process collects the others' exit codes, and two threads that collect the same one lose it.
_collecting = threading.Lock()


def start(command, *, env, fakes=False, fresh=False, **options):
    """Like `subprocess.Popen`. `fresh` runs the installed executable, for tests of starting, importing and exiting."""
    name, *arguments = map(str, command)
    if _CAN_FORK and not fresh:
        return Forked([name, *arguments], fakes, env, **options)
    if not fakes:
        return subprocess.Popen([executable(name), *arguments], env=env, **options)
    path = os.pathsep.join(filter(None, [str(ROOT), env.get("PYTHONPATH")]))
    launch = [sys.executable, "-m", launcher.__name__, name, *arguments]
    return subprocess.Popen(launch, env=env | {"PYTHONPATH": path}, **options)


@cache
def _fork_server():
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload(["tests.warm"])
    # Before Python 3.13 it looks for that module in its working folder only.
    with chdir(ROOT):
        forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")


def _ends(stream, *, is_input):
    """The child's end of a standard stream, and ours if it is a pipe."""
    if stream == PIPE:
        reading, writing = os.pipe()
        theirs, ours = (reading, os.fdopen(writing, "wb")) if is_input else (writing, os.fdopen(reading, "rb"))
        return Connection(theirs), ours
    return Connection(os.open(os.devnull, os.O_RDWR) if stream == DEVNULL else os.dup(stream.fileno())), None


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, command, fakes, env, *, cwd=None, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL):
        ends = _ends(stdin, is_input=True), _ends(stdout, is_input=False), _ends(stderr, is_input=False)
        theirs, (self.stdin, self.stdout, self.stderr) = zip(*ends, strict=True)
        with _collecting:
            self._process = _fork_server().Process(target=launcher.run_forked, args=(command, fakes, env, cwd, theirs))
            self._process.start()
        for stream in theirs:
            stream.close()
        self.args, self.pid = command, self._process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pipe in filter(None, [self.stdout, self.stderr, self.stdin]):
            with suppress(BrokenPipeError):
                pipe.close()
        self.wait()

    def poll(self):
        with _collecting:
            return self._process.exitcode

    def wait(self, timeout=None):
        if not wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        if self.poll() is None:
            self._process.kill()
