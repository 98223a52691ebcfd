"""The kinds of file that hold a table, by their names. Their readers are slow to load."""

from pathlib import Path

from fewest.games.table.delta_folder import is_delta
from fewest.util.arguments import PathLike

DELIMITED_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
NEXUS_SUFFIXES = (".nex", ".nexus", ".nxs")
SDD_SUFFIXES = (".xml", ".sdd")
SUFFIXES = DELIMITED_SUFFIXES + WORKBOOK_SUFFIXES + JSON_SUFFIXES + NEXUS_SUFFIXES + SDD_SUFFIXES


def names_table(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or (bool(name) and is_delta(name))


def is_taxonomic(path: PathLike) -> bool:
    return is_delta(path) or Path(path).suffix.lower() in NEXUS_SUFFIXES + SDD_SUFFIXES
