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
from typing import IO, Self

from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, quote
from fewest.util.numbers import format_bytes

MAX_LINE_BYTES, MAX_UNREAD_BYTES, KEPT_ERROR_BYTES = 10**6, 10**7, 2000
GRACE = 0.3  # seconds to exit in, once its part is over
GLANCE = 0.02  # seconds between looks at whether it is still there
MARK = "FEWEST_JUDGED"  # in its environment, by which its descendants are found
BLANKS = re.compile(rb"\s*")


class Rejection(Exception):
    def __init__(self, verdict: str, why: str) -> None:
        super().__init__(why)
        self.verdict = verdict


class Program:
    """Its clock runs only while the judge waits for it."""

    def __init__(self, command: Sequence[str], seconds: float, grace: float = GRACE) -> None:
        self.command, self.limit, self.seconds = command, seconds, seconds
        self.grace = grace  # seconds to exit in, after a game that it has passed
        self.lingered = False  # it did not exit in that time
        self.mark = os.urandom(8).hex()
        self.output, self.unsent, self.errors = bytearray(), bytearray(), b""
        self.noise = 0  # bytes since its last line
        self.deaf = self.silent = False  # it has closed its input; its output

    def __enter__(self) -> Self:
        pipe = subprocess.PIPE
        self.older = _list_processes()  # none of these can be its descendant
        try:
            self.process = subprocess.Popen(
                self.command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0,
                start_new_session=True, env=os.environ | {MARK: self.mark},
            )  # fmt: skip
        except OSError as error:
            here = isinstance(error, FileNotFoundError) and Path(self.command[0]).is_file()
            hint = "; for a file here, put ./ or its interpreter before it" * here
            raise InputError(
                f"cannot run {quote(self.command[0])}: {error.strerror}{hint}"
            ) from None
        assert self.process.stdin and self.process.stdout and self.process.stderr
        self.input: IO[bytes] = self.process.stdin
        self.selector = selectors.DefaultSelector()
        for stream in (self.process.stdout, self.process.stderr):
            self.selector.register(stream, selectors.EVENT_READ)
        os.set_blocking(self.input.fileno(), False)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            self.input.close()
            if failure is None:
                self.lingered = self._wait_for_exit(self.grace) is None
        finally:
            self._kill()
            self.selector.close()
            self.process.__exit__(None, None, None)

    def send(self, line: str) -> None:
        self.unsent += line.encode() + b"\n"
        if len(self.unsent) > MAX_UNREAD_BYTES:
            raise Rejection("protocol-error", "it does not read its replies")
        self._flush()

    def receive(self) -> str:
        """The next line that is not blank."""
        deadline = time.monotonic() + self.seconds
        while True:
            if line := self._buffered_line():
                self.seconds, self.noise = deadline - time.monotonic(), 0
                return line
            if self.silent:
                raise self._departure()
            if time.monotonic() >= deadline:
                raise self._lateness()
            gone = self.process.poll() is not None  # a child of its own may keep the pipe open
            if not self._read(0 if gone else GLANCE) and gone:
                self.silent = True
            self._flush()
            check_deadline("waiting for the program")

    def _buffered_line(self) -> str | None:
        # Deleting from the front of a bytearray copies nothing, however much is waiting.
        if blanks := BLANKS.match(self.output):
            del self.output[: blanks.end()]
        end = self.output.find(b"\n")
        if (len(self.output) if end < 0 else end) > MAX_LINE_BYTES:
            raise Rejection(
                "protocol-error", f"it wrote a line of over {format_bytes(MAX_LINE_BYTES)}"
            )
        if end < 0 and not self.silent:
            return None
        line = self.output[: len(self.output) if end < 0 else end]
        del self.output[: len(line) + 1]
        try:
            return line.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise Rejection(
                "protocol-error", f"it wrote {bytes(line[:40])!r}, which is not UTF-8"
            ) from None

    def _read(self, seconds: float) -> bool:
        """Returns whether there was any output."""
        heard = False
        for key, _ in self.selector.select(seconds):
            data = os.read(key.fd, 1 << 16)
            self.noise += len(data)
            if not data:
                self.selector.unregister(key.fileobj)
            if key.fileobj is self.process.stderr:
                self.errors = (self.errors + data)[-KEPT_ERROR_BYTES:]
            else:
                self.output += data if len(self.output) <= MAX_LINE_BYTES else b""
                self.silent, heard = self.silent or not data, bool(data)
        return heard

    def _flush(self) -> None:
        try:
            if self.unsent:
                del self.unsent[: os.write(self.input.fileno(), self.unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self.deaf = True
            self.unsent.clear()

    def _wait_for_exit(self, seconds: float) -> int | None:
        deadline = time.monotonic() + seconds
        while self.process.poll() is None and time.monotonic() < deadline:
            self._read(0.001)
        self._read(0)
        return self.process.returncode

    def _departure(self) -> Rejection:
        status = self._wait_for_exit(GRACE)
        if status is None:
            return Rejection("protocol-error", "it closed its output before the game was over")
        if status == 0:
            return Rejection("protocol-error", "it exited before the game was over")
        how = (
            f"exited with status {status}" if status > 0 else f"died ({signal.strsignal(-status)})"
        )
        last = self.errors.decode(errors="replace").strip().rpartition("\n")[2]
        return Rejection("crashed", f"it {how}" + (f", saying {last[:200]!r}" if last else ""))

    def _lateness(self) -> Rejection:
        if self.deaf:
            return Rejection("protocol-error", "it closed its input before the game was over")
        if self.noise > MAX_LINE_BYTES:
            return Rejection(
                "time-limit", f"it took over {self.limit:g} s, and flooded its streams"
            )
        cause = "it did not end its line" if self.output else "it did not flush its output"
        return Rejection(
            "time-limit", f"it took over {self.limit:g} s; the likely cause is that {cause}"
        )

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()
        for _ in range(100):  # those that left its process group; they may be forking still
            if not (strays := self._marked()):
                break
            for pid in strays:
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.002)

    def _marked(self) -> list[int]:
        found, mark = [], f"{MARK}={self.mark}".encode()
        for pid in _list_processes() - self.older:
            with suppress(OSError):
                if mark in Path("/proc", pid, "environ").read_bytes():
                    found.append(int(pid))
        return found


def _list_processes() -> set[str]:
    try:
        return set(filter(str.isdecimal, os.listdir("/proc")))  # noqa: PTH208 (twice a game)
    except OSError:
        return set()
