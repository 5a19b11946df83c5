"""Child processes that a test can kill, freeze and start again."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

import psutil

DEADLINE = 180


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=DEADLINE):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting until {what}."
        time.sleep(0.02)
    return value


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Process:
    """A command in a process group of its own, with its output in a file."""

    def __init__(self, command, log_file, **arguments):
        self.command, self.log_file, self.arguments = [str(word) for word in command], log_file, arguments
        self.popen = None
        self._log_start = 0

    def start(self):
        with self.log_file.open("ab") as log:
            self._log_start = log.tell()
            self.popen = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self.arguments,
            )
        return self

    @property
    def running(self):
        return self.popen is not None and self.popen.poll() is None

    def output(self):
        """What it has printed since it was last started."""
        return self.log_file.read_bytes()[self._log_start :].decode(errors="replace")

    def wait_for_output(self, text, times=1):
        def printed():
            assert self.running, f"{self.command} ended:\n{self.output()}"
            return self.output().count(text) >= times

        wait_until(printed, f"{self.command} prints {text!r}")

    def family(self):
        """The process and all that descend from it."""
        with suppress(psutil.NoSuchProcess):
            if self.running:
                parent = psutil.Process(self.popen.pid)
                return [parent, *parent.children(recursive=True)]
        return []

    def signal_all(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)

    def kill(self):
        if self.running:
            self.signal_all(signal.SIGKILL)
            self.popen.wait()

    def stop(self, number=signal.SIGTERM):
        """Ask it to end, and return its exit status."""
        self.popen.send_signal(number)
        return self.popen.wait(DEADLINE)
