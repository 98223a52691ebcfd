import subprocess
import sys
from contextlib import contextmanager

import pytest


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def start(*words, **options):
        command = [
            sys.executable,
            "-m",
            "fewest",
            "serve",
            "--port",
            "0",
            "--no-browser",
            *map(str, words),
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
            try:
                yield process, process.stdout.readline().strip()
            finally:
                process.terminate()

    return start


@pytest.fixture(scope="module")
def address(serving):
    with serving() as (_, printed):
        yield printed
