"""Reads the characters of a NEXUS file, with their labels."""

import re

from commonnexus.blocks import characters, taxa

from fewest.games.table.spreadsheet.grid import Grid
from fewest.games.table.spreadsheet.limits import check_size
from fewest.games.table.taxonomy.dataset import Dataset, Feature, Taxon, make_grid
from fewest.games.table.taxonomy.labels import Label, tidy_text
from fewest.games.table.taxonomy.nexus.blocks import Block, Command, parse, read_blocks, read_label
from fewest.games.table.taxonomy.nexus.matrix import Alphabet, MatrixReader, MatrixRow
from fewest.games.table.taxonomy.source import Source
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import join_names, quote

NTAX = re.compile(r"\bNTAX\s*=\s*(\d{1,18})", re.IGNORECASE)
NCHAR = re.compile(r"\bNCHAR\s*=\s*(\d{1,18})", re.IGNORECASE)
MORPHOLOGICAL = ("STANDARD", "CONTINUOUS")


def read_nexus(path: PathLike, encoding: str | None) -> Grid:
    """Several blocks of characters are joined by the names of their taxa."""
    source = Source.read(path, encoding)
    rows, columns = (min(map(int, each.findall(source.text)), default=1) for each in (NTAX, NCHAR))
    check_size(source.name, rows, columns)  # before the slow work
    blocks = read_blocks(source)
    matrices = [_Characters(source, each) for each in blocks if each.name in ("CHARACTERS", "DATA")]
    if not matrices:
        raise InputError(f"{source.name} has no CHARACTERS or DATA block, and so no matrix")
    dataset = Dataset(source.name, {}, [])
    chosen = [each for each in matrices if each.alphabet.kind in MORPHOLOGICAL] or matrices
    if len(chosen) < len(matrices):
        dataset.notes.append("Leaving out the molecular sequences.")
    declared = next((each for each in blocks if each.name == "TAXA"), None)
    for matrix in chosen:
        matrix.add_to(dataset, declared)
    scored = {taxon.name.casefold() for taxon in dataset.taxa}
    names = map(tidy_text, chosen[0].list_declared_names(declared))
    missing = join_names(quote(name) for name in names if name.casefold() not in scored)
    if missing:
        dataset.notes.append(f"Leaving out {missing}: the matrix has no such row.")
    return make_grid(dataset)


class _Characters:
    def __init__(self, source: Source, block: Block) -> None:
        self._source, self._block = source, block
        form = block.commands.get("FORMAT", Command("FORMAT", block.offset, []))
        self._form = parse(source, form, characters.Format)
        self.alphabet = Alphabet(self._form)

    def _require(self, name: str) -> Command:
        if name not in self._block.commands:
            raise self._source.error(
                self._block.offset, f"the block {self._block.name} has no {name}"
            )
        return self._block.commands[name]

    def add_to(self, dataset: Dataset, declared: Block | None) -> None:
        size = parse(self._source, self._require("DIMENSIONS"), characters.Dimensions)
        names, first = self.list_declared_names(declared), len(dataset.features)
        check_size(self._source.name, size.ntax or len(names) or 1, first + size.nchar)
        rows, labels = self._read_matrix(size.ntax, size.nchar, names)
        by_name = {taxon.name.casefold(): taxon for taxon in dataset.taxa}
        for row in rows:
            name = tidy_text(row.label)
            taxon = by_name.get(name.casefold())
            if taxon is None:
                taxon = Taxon(name, self._source.find_line(row.offset), {})
                dataset.taxa.append(taxon)
            taxon.scores.update(enumerate(row.scores, first))
        dataset.features.update(enumerate(self._list_features(labels, first), first))

    def list_declared_names(self, declared: Block | None) -> list[str]:
        command = self._block.commands.get("TAXLABELS") or (
            declared and declared.commands.get("TAXLABELS")
        )
        if not command:
            return []
        return list(map(read_label, parse(self._source, command, taxa.Taxlabels).labels.values()))

    def _read_matrix(
        self, ntax: int | None, nchar: int, names: list[str]
    ) -> tuple[list[MatrixRow], list[str]]:
        """A row for each taxon, and the labels that the matrix itself gives the characters."""
        matrix, labels = self._require("MATRIX"), [""] * nchar
        if self._form.transpose or self._form.labels is False:
            ntax = ntax or len(names)
            if not names:
                raise self._source.error(matrix.offset, "this kind of matrix needs TAXLABELS")
        width, height = (ntax or 0, nchar) if self._form.transpose else (nchar, ntax)
        rows = MatrixReader(self._source, self._form, self.alphabet, width).read_rows(
            matrix, height
        )
        if self._form.transpose:
            labels, columns = (
                [row.label for row in rows],
                zip(*(row.scores for row in rows), strict=True),
            )
            rows = [MatrixRow("", matrix.offset, list(scores)) for scores in columns]
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        by_number |= {name: name for name in names}
        named = [
            row._replace(
                label=by_number.get(row.label or str(number), row.label or f"taxon {number}")
            )
            for number, row in enumerate(rows, 1)
        ]
        return named, labels

    def _list_features(self, titles: list[str], first: int) -> list[Feature]:
        states: list[list[str]] = [[] for _ in titles]
        for kind in (characters.Charlabels, characters.Statelabels, characters.Charstatelabels):
            command = self._block.commands.get(kind.__name__.upper())
            for each in parse(self._source, command, kind).characters if command else ():
                if command and not 1 <= each.number <= len(titles):
                    cause = f"it labels character {quote(each.number)}, of {len(titles):,}"
                    raise self._source.error(command.offset, cause)
                titles[each.number - 1] = read_label(each.name) or titles[each.number - 1]
                states[each.number - 1] = (
                    list(map(read_label, each.states)) or states[each.number - 1]
                )
        return [
            Feature(Label(tidy_text(title), f"character {number}"), self._label_states(names))
            for number, (title, names) in enumerate(zip(titles, states, strict=True), first + 1)
        ]

    def _label_states(self, names: list[str]) -> list[Label] | None:
        if self.alphabet.is_continuous:
            return None
        padded = names + [""] * len(self.alphabet.symbols)
        pairs = zip(padded, self.alphabet.symbols, strict=False)
        return [
            Label(tidy_text(name), f"state {symbol}", "" if name else symbol)
            for name, symbol in pairs
        ]
