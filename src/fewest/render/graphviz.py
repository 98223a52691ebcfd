"""A strategy as a Graphviz drawing."""

import shutil
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterator

from fewest.strategy import Strategy
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, make_printable
from fewest.util.numbers import pluralize

MAX_LINES_DRAWN = 12_000


def dot(strategy: Strategy, depth: int | None = None) -> Iterator[str]:
    """A win needs no arrow: a guess that may win is shaded."""
    nodes = strategy._nodes
    yield "digraph strategy {"
    yield '  rankdir=LR; nodesep=0.08; ranksep=0.5; bgcolor="white";'
    yield '  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica, height=0.3];'
    yield '  edge [fontname=Helvetica, fontsize=11, arrowsize=0.6, color="#777777"];'
    queue, seen = deque([(0, 1)]), {0}
    while queue:
        index, level = queue.popleft()
        node = nodes[index]
        onward = {reply: child for reply, child in node.replies.items() if not nodes[child].won}
        label = _escaped(node.guess if node.guess is not None else node.answer or "")
        style = (
            ', fillcolor="#d7efdc"' if node.guess is None or len(onward) < len(node.replies) else ""
        )
        if onward and depth is not None and level >= depth:
            label, onward = f"{label}\\n({pluralize(node.count, 'candidate')})", {}
        yield f'  n{index} [label="{label}"{style}{", shape=note" * (node.guess is None)}];'
        for reply, child in onward.items():
            yield f'  n{index} -> n{child} [label="{_escaped(reply)}"];'
            if child not in seen:
                seen.add(child)
                queue.append((child, level + 1))
    yield "}"


def svg(strategy: Strategy, depth: int | None = None) -> list[str]:
    lines = list(dot(strategy, depth))
    if len(lines) > MAX_LINES_DRAWN:
        raise InputError("the tree is too large to lay out: draw its top with --depth K")
    if not (program := shutil.which("dot")):
        raise InputError(
            "--format svg needs Graphviz's `dot`: install it with `apt install graphviz` or "
            "`brew install graphviz`, or use --format html"
        )
    # A file, since `communicate` does not go on writing to a pipe after a timeout.
    with tempfile.TemporaryFile() as source:
        source.write("\n".join(lines).encode())
        source.seek(0)
        pipe = subprocess.PIPE
        process = subprocess.Popen([program, "-Tsvg"], stdin=source, stdout=pipe, stderr=pipe)
    with process:
        try:
            drawing, complaint = _wait_for_output(process)
        finally:
            process.kill()
    if process.returncode:
        raise InputError(f"Graphviz failed: {complaint.decode(errors='replace')[:200]}")
    return drawing.decode().splitlines()


def _wait_for_output(process: subprocess.Popen[bytes]) -> tuple[bytes, bytes]:
    while True:
        try:
            return process.communicate(timeout=0.2)
        except subprocess.TimeoutExpired:
            check_deadline("laying out the drawing")


def _escaped(label: str) -> str:
    return make_printable(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
