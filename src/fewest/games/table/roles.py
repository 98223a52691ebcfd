"""What each column is for: names, targets, weights, or a test."""

from fewest.games.table.columns import find_names, looks_like_names, only_names_rows
from fewest.games.table.spreadsheet.grid import Grid
from fewest.util.errors import InputError
from fewest.util.wording import quote


class Roles:
    def __init__(
        self,
        grid: Grid,
        name: str | None,
        target: str | None,
        weight: str | None,
        ignore: list[str],
    ) -> None:
        self._grid = grid
        self.name, self.target, self.weight = (
            None if title is None else grid.find_column(title) for title in (name, target, weight)
        )
        self._ignored = {grid.find_column(title) for title in ignore if not grid.is_hidden(title)}

    def choose_names(self, looks_anywhere: bool, is_declared: bool) -> None:
        grid = self._grid
        if is_declared:
            self.name = 0
            return
        is_free = 0 not in (self.target, self.weight) and len(grid.header) > 1
        if looks_anywhere:
            self._choose_names_anywhere()
        elif is_free and looks_like_names(grid.header[0], grid.list_cells(0)):
            self.name = 0
        source = (
            "their numbers" if self.name is None else f"the column {quote(grid.header[self.name])}"
        )
        grid.notes.append(f"Naming the rows by {source}; name=COLUMN chooses another.")

    def _choose_names_anywhere(self) -> None:
        grid = self._grid
        free = {at: (grid.header[at], grid.list_cells(at)) for at in self.list_tests()}
        self.name = find_names(free, self.target is not None) if len(free) > 1 else None
        for at, (title, cells) in free.items():
            if at != self.name and only_names_rows(title, cells) and len(self.list_tests()) > 2:
                self._ignored.add(at)
                grid.notes.append(f"Leaving out the column {quote(title)}, which only names rows.")

    def list_tests(self) -> list[int]:
        not_tests = {self.name, self.target, self.weight, *self._ignored}
        tests = [column for column in range(len(self._grid.header)) if column not in not_tests]
        if not tests:
            raise InputError(f"{self._grid.name} has no column left to be a test")
        return tests
