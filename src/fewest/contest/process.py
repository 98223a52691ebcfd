"""Talks to a program that may misbehave in any way, in bounded time and memory."""

import os
import re
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple, Self

import psutil

from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.wording import format_bytes, quote

MAX_LINE_BYTES = 10**6
MAX_UNREAD_BYTES = 10**7
KEPT_ERROR_BYTES = 2000
GRACE = 0.3  # seconds to exit in, once its part is over
POLL_SECONDS = 0.02  # between looks at whether it is still there
MARK = "FEWEST_JUDGED"  # in its environment, by which its descendants are found
BLANKS = re.compile(rb"\s*")


class Fault(NamedTuple):
    """Why a program failed a game."""

    verdict: str
    reason: str


class Program:
    """Its clock runs only while the judge waits for it."""

    def __init__(self, command: Sequence[str], seconds: float) -> None:
        self._command = command
        self._time_limit = self._seconds_left = seconds
        self._mark = os.urandom(8).hex()
        self._output, self._unsent, self._errors = bytearray(), bytearray(), b""
        self._bytes_since_line = 0
        self._has_closed_input = self._has_closed_output = False

    def __enter__(self) -> Self:
        self._older_processes = set(psutil.pids())  # none of these can be its descendant
        self._process = process = self._start()
        assert process.stdin and process.stdout and process.stderr
        self._input: IO[bytes] = process.stdin
        os.set_blocking(self._input.fileno(), False)
        self._selector = selectors.DefaultSelector()
        for stream in (process.stdout, process.stderr):
            self._selector.register(stream, selectors.EVENT_READ)
        return self

    def __exit__(self, *_: object) -> None:
        self._kill()
        self._selector.close()
        self._process.__exit__(None, None, None)

    def restart_clock(self) -> None:
        self._seconds_left = self._time_limit

    def send(self, line: str) -> Fault | None:
        self._unsent += line.encode() + b"\n"
        if len(self._unsent) > MAX_UNREAD_BYTES:
            return Fault("protocol-error", "it does not read its replies")
        self._flush()
        return None

    def receive(self) -> str | Fault:
        """The next line that is not blank."""
        deadline = time.monotonic() + self._seconds_left
        while True:
            line = self._take_line()
            if line:
                self._seconds_left, self._bytes_since_line = deadline - time.monotonic(), 0
                return line
            if self._has_closed_output:
                return self._diagnose_silence()
            if time.monotonic() >= deadline:
                return self._diagnose_lateness()
            has_exited = self._process.poll() is not None
            has_written = self._read(0 if has_exited else POLL_SECONDS)
            if has_exited and not has_written:  # a child of its own may keep the pipe open
                self._has_closed_output = True
            self._flush()
            check_deadline("waiting for the program")

    def let_finish(self, seconds: float) -> bool:
        """Ends its input after a game that it has passed. Returns whether it exited in that time."""
        self._input.close()
        return self._wait_for_exit(seconds) is not None

    def _start(self) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
                env=os.environ | {MARK: self._mark},
            )
        except OSError as error:
            name = self._command[0]
            message = f"cannot run {quote(name)}: {error.strerror}"
            if isinstance(error, FileNotFoundError) and Path(name).is_file():
                message += "; for a file here, put ./ or its interpreter before it"
            raise InputError(message) from None

    def _take_line(self) -> str | Fault | None:
        """None if no whole line has come yet."""
        output = self._output
        # Deleting from the front of a bytearray copies nothing, however much is waiting.
        blanks = BLANKS.match(output)
        del output[: blanks.end() if blanks else 0]
        newline = output.find(b"\n")
        end = len(output) if newline < 0 else newline
        if end > MAX_LINE_BYTES:
            return Fault(
                "protocol-error", f"it wrote a line of over {format_bytes(MAX_LINE_BYTES)}"
            )
        if newline < 0 and not self._has_closed_output:
            return None
        line = output[:end]
        del output[: end + 1]
        try:
            return line.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            return Fault("protocol-error", f"it wrote {bytes(line[:40])!r}, which is not UTF-8")

    def _read(self, seconds: float) -> bool:
        """Returns whether there was any output."""
        has_written = False
        for key, _ in self._selector.select(seconds):
            data = os.read(key.fd, 1 << 16)
            self._bytes_since_line += len(data)
            if not data:
                self._selector.unregister(key.fileobj)
            if key.fileobj is self._process.stderr:
                self._errors = (self._errors + data)[-KEPT_ERROR_BYTES:]
            elif not data:
                self._has_closed_output = True
            else:
                has_written = True
                if len(self._output) <= MAX_LINE_BYTES:
                    self._output += data
        return has_written

    def _flush(self) -> None:
        try:
            if self._unsent:
                written = os.write(self._input.fileno(), self._unsent)
                del self._unsent[:written]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._has_closed_input = True
            self._unsent.clear()

    def _wait_for_exit(self, seconds: float) -> int | None:
        deadline = time.monotonic() + seconds
        while self._process.poll() is None and time.monotonic() < deadline:
            self._read(0.001)
        self._read(0)
        return self._process.returncode

    def _diagnose_silence(self) -> Fault:
        status = self._wait_for_exit(GRACE)
        if status is None:
            return Fault("protocol-error", "it closed its output before the game was over")
        if status == 0:
            return Fault("protocol-error", "it exited before the game was over")
        if status > 0:
            reason = f"it exited with status {status}"
        else:
            reason = f"it died ({signal.strsignal(-status)})"
        last_words = self._errors.decode(errors="replace").strip().rpartition("\n")[2]
        if last_words:
            reason += f", saying {last_words[:200]!r}"
        return Fault("crashed", reason)

    def _diagnose_lateness(self) -> Fault:
        if self._has_closed_input:
            return Fault("protocol-error", "it closed its input before the game was over")
        late = f"it took over {self._time_limit:g} s"
        if self._bytes_since_line > MAX_LINE_BYTES:
            return Fault("time-limit", f"{late}, and flooded its streams")
        cause = "it did not end its line" if self._output else "it did not flush its output"
        return Fault("time-limit", f"{late}; the likely cause is that {cause}")

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        for _ in range(100):  # those that left its process group; they may be forking still
            strays = self._find_marked()
            if not strays:
                break
            for pid in strays:
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.002)

    def _find_marked(self) -> list[int]:
        found = []
        for pid in set(psutil.pids()) - self._older_processes:
            with suppress(psutil.Error, OSError):
                if psutil.Process(pid).environ().get(MARK) == self._mark:
                    found.append(pid)
        return found
