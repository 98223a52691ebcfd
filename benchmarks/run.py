"""Times whole commands, cold. Give words to run only the cases whose names contain one."""

import json
import os
import subprocess
import sys
import time

AVERAGE = "--objective average"
CASES = {
    "tower 4, worst": "tower",
    "Mastermind 4x6": f"mastermind {AVERAGE}",
    "Mastermind 4x7": f"mastermind colors=7 {AVERAGE}",
    "tower 6": f"tower pieces=6 {AVERAGE}",
    "tower 7, worst": "tower pieces=7",
}


def measure(command):
    """The output, the seconds and the peak megabytes of one process."""
    started = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return output, time.perf_counter() - started, usage.ru_maxrss / 1024


def main(words):
    fewest = [sys.executable, "-m", "fewest"]
    print(f"--help: {measure([*fewest, '--help'])[1]:.2f} s")
    for name, line in CASES.items():
        if not words or any(word in name for word in words):
            output, seconds, peak = measure([*fewest, "solve", *line.split(), "--json"])
            result = json.loads(output)
            print(
                f"{name}: {result['upper']}, {seconds:.2f} s,",
                f"{result['nodes']:,} nodes, {peak:.0f} MB",
            )


if __name__ == "__main__":
    main(sys.argv[1:])
