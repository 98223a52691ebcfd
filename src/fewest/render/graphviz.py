"""A strategy as a Graphviz drawing."""

import shutil
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterator

from fewest.games.registry import get_saved_vocabulary
from fewest.model.tree import Node, Tree
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.wording import make_printable, pluralize

MAX_LINES_DRAWN = 12_000
SHADED = 'fillcolor="#d7efdc"'


def render_dot(tree: Tree, depth: int | None = None) -> Iterator[str]:
    """A win needs no arrow: a guess that may win is shaded."""
    yield "digraph strategy {"
    yield '  rankdir=LR; nodesep=0.08; ranksep=0.5; bgcolor="white";'
    yield '  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica, height=0.3];'
    yield '  edge [fontname=Helvetica, fontsize=11, arrowsize=0.6, color="#777777"];'
    noun = get_saved_vocabulary(tree.spec.game).candidate
    queue, seen = deque([(0, 1)]), {0}
    while queue:
        index, level = queue.popleft()
        node = tree.nodes[index]
        arrows = {
            reply: child for reply, child in node.replies.items() if not tree.nodes[child].won
        }
        is_cut_off = bool(arrows) and depth is not None and level >= depth
        may_win = len(arrows) < len(node.replies)
        yield f"  n{index} [{_format_attributes(node, may_win, is_cut_off, noun)}];"
        if is_cut_off:
            continue
        for reply, child in arrows.items():
            yield f'  n{index} -> n{child} [label="{_escape(reply)}"];'
            if child not in seen:
                seen.add(child)
                queue.append((child, level + 1))
    yield "}"


def render_svg(tree: Tree, depth: int | None = None) -> list[str]:
    lines = list(render_dot(tree, depth))
    if len(lines) > MAX_LINES_DRAWN:
        raise InputError("the tree is too large to lay out: draw its top with --depth K")
    program = shutil.which("dot")
    if not program:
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


def _format_attributes(node: Node, may_win: bool, is_cut_off: bool, noun: str) -> str:
    if node.guess is None:
        return f'label="{_escape(node.answer or "")}", {SHADED}, shape=note'
    label = _escape(node.guess)
    if is_cut_off:
        label += f"\\n({pluralize(node.count, noun)})"
    return f'label="{label}", {SHADED}' if may_win else f'label="{label}"'


def _escape(label: str) -> str:
    return make_printable(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
