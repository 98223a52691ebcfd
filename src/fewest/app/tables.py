"""The app's tasks on tables. They run in a worker whose folder is the upload's, so no message has a path."""

import shlex
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from fewest.app.questions import TableQuestion
from fewest.games.loader import format_parameter
from fewest.games.table.game import UNKNOWN_STATE, Table
from fewest.games.table.grid import read_grid
from fewest.games.table.measurements import decode_span, format_span
from fewest.games.table.reader import read_table
from fewest.games.table.taxonomy.dataset import is_taxonomic
from fewest.keys.key import TIME_LIMIT, Key, Wishes, get_outline, make_key
from fewest.model.game import get_origin
from fewest.search.result import Interrupted
from fewest.search.solve import Options
from fewest.util.deadline import finishing
from fewest.util.errors import InputError
from fewest.util.wording import join_names

FILES = ("key.html", "key.docx", "key.md", "key.txt", "key.json")
SINGLE_ROLES = ("name", "target", "weight")
MAX_SHOWN = 5  # states of a column


def _read(question: TableQuestion, name: str) -> tuple[Table, dict[str, Any]]:
    """With the parameters that it took. Lists are given as such, so that no item can name a file."""
    given = {
        each: getattr(question, each) for each in ("couplets", "transpose", "sheet", "encoding")
    }
    parameters: dict[str, Any] = {each: value for each, value in given.items() if value}
    parameters |= {"unknown": question.unknown.split(",")} if question.unknown else {}
    try:
        table = cast("Table", read_table(name, **parameters))
        usual = table.roles
    except InputError:
        if not question.roles:
            raise
        usual = {}
    if not question.roles:
        return table, parameters
    taken = set(question.roles.values()).intersection(SINGLE_ROLES)
    roles = {
        title: "ignore" if role in taken else role for title, role in usual.items()
    } | question.roles

    def list_having(role: str, among: Any) -> list[str]:
        return [title for title in among if among[title] == role]

    parameters |= {
        role: titles[-1] for role in SINGLE_ROLES if (titles := list_having(role, roles))
    }
    parameters |= {"ignore": titles} if (titles := list_having("ignore", roles)) else {}
    if any(usual.get(title) != "states" for title in list_having("states", question.roles)):
        parameters["measure"] = list_having("measurement", roles) or ["none"]
    elif titles := list_having("measurement", question.roles):
        parameters["measure"] = ["auto", *titles]
    return cast("Table", read_table(name, **parameters)), parameters


def describe(question: TableQuestion, name: str) -> dict[str, Any]:
    """If it cannot be read, its columns are still given, so that the fault can be mended."""
    try:
        table, parameters = _read(question, name)
    except InputError as error:
        titles = []
        with suppress(InputError):
            how = question.transpose or None, question.encoding or None, question.sheet or None
            titles = [] if is_taxonomic(name) else read_grid(name, *how).header
        columns = [(title, question.roles.get(title, ""), "") for title in titles]
        return {"name": name, "fault": str(error), "columns": columns, "notes": []}
    return {
        "name": name,
        "columns": [
            (title, role, _give_examples(table, title, role)) for title, role in table.roles.items()
        ],
        "notes": [
            note for note in get_origin(table).notes if not note.startswith("Naming the rows")
        ],
        "is_declared": is_taxonomic(name),
        "command": _write_command(question, name, parameters),
    }


def _give_examples(table: Table, title: str, role: str) -> str:
    things, test = table.things, table.find_test(title)
    if test is None or role not in ("states", "measurement"):
        cells = {"name": things.names, "target": things.targets, "weight": things.weights}.get(
            role
        ) or ()
        return join_names(dict.fromkeys(map(str, cells)), MAX_SHOWN)
    unit = things.details.units.get(things.tests[test])
    states = things.list_states(test)[: MAX_SHOWN + 1]
    if unit is not None and states != [UNKNOWN_STATE]:
        states = [format_span(decode_span(each), unit) for each in states]
    return ", ".join(states[:MAX_SHOWN]) + ", …" * (len(states) > MAX_SHOWN)


def _write_command(question: TableQuestion, name: str, parameters: dict[str, Any]) -> str:
    words = [
        f"{key}={','.join(value) if isinstance(value, list) else format_parameter(value)}"
        for key, value in parameters.items()
    ]
    title = ["--title", question.title] * bool(question.title)
    return shlex.join(["fewest", "key", name, *words, *title, "-o", FILES[0]])


def make(question: TableQuestion, name: str, folder: Path) -> dict[str, Any]:
    started, (table, parameters) = time.monotonic(), _read(question, name)
    options = Options(time_limit=TIME_LIMIT, is_saved_later=True)
    try:
        key = make_key(table, Wishes(title=question.title or None), options, started)
    except Interrupted as stop:
        key = cast("Key", stop.result)
    if key.strategy is None:
        return {"lines": ["It was stopped before it had a key."], "files": []}
    with finishing("saving the key"):
        for file in FILES:
            key.save(folder / file)
    outline = get_outline(key)
    return {
        "lines": [*outline.summary[:3], *outline.warnings],
        "files": FILES,
        "command": _write_command(question, name, parameters),
    }
