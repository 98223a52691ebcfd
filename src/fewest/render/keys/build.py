"""From a strategy to the outline of its key."""

from collections.abc import Sequence
from pathlib import Path

from fewest.games.table.game import Table
from fewest.games.table.things import TABLE, Things
from fewest.model.game import Game
from fewest.model.origin import get_origin
from fewest.model.tree import Tree
from fewest.render.keys.outline import Outline, number_steps, outline_tree, refer_to_hints
from fewest.render.words import describe_problem, describe_strategy
from fewest.util.arguments import PathLike
from fewest.util.wording import pluralize


def make_outline(tree: Tree, depth: int | None = None, game: Game | None = None) -> Outline:
    """In full. A table's game saves making it again."""
    if tree.spec.game.name != TABLE:
        start, summary = outline_tree(tree, depth), list(describe_strategy(tree))
        return Outline(describe_problem(tree.spec), start, number_steps(start), summary)
    from fewest.games.table.walk import Walk  # it needs NumPy
    from fewest.render.keys.tables import TableOutliner

    walk = Walk(tree, game)
    outliner, things = TableOutliner(walk, depth), walk.game.things
    start = outliner.outline()
    summary = list(describe_strategy(tree))
    if tree.spec.moves:
        summary.append(f"It starts after {', '.join(map('='.join, tree.spec.moves))}.")
    summary += (game if isinstance(game, Table) else walk.game).describe_reading()
    steps = number_steps(start)
    refer_to_hints(steps)
    title, warnings = _make_title(things, things.details.title), outliner.list_warnings()
    files = get_origin(game).files if game else []
    page_title = _make_title(things, things.details.title or _name_file(files))
    return Outline(title, start, steps, summary, warnings, page_title)


def _name_file(files: Sequence[PathLike]) -> str:
    """A DELTA table is a folder of files."""
    paths = [Path(each).absolute() for each in files]
    return (paths[0].stem if len(paths) == 1 else paths[0].parent.name) if paths else ""


def _make_title(things: Things, title: str) -> str:
    count = pluralize(len(set(things.targets or things.names)), "thing")
    return f"{title}: a key to {count}" if title else f"A key to {count}"
