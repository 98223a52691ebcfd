"""Reads the characters of a NEXUS file (Maddison, Swofford and Maddison, 1997)."""

import re
from typing import NamedTuple

from fewest.games.table.rows import check_size
from fewest.games.table.taxonomy.dataset import (
    Dataset,
    Feature,
    Label,
    Source,
    Taxon,
)
from fewest.games.table.taxonomy.nexus_syntax import (
    MATCH,
    MOLECULES,
    PUNCTUATION,
    Block,
    Command,
    Format,
    MatrixRow,
    Word,
    get_datatype,
    read_blocks,
    read_matrix,
)
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import join_names, quote

NTAX = re.compile(r"\bNTAX\s*=\s*(\d{1,18})", re.IGNORECASE)
NCHAR = re.compile(r"\bNCHAR\s*=\s*(\d{1,18})", re.IGNORECASE)
COUNT = re.compile(r"[0-9]{1,18}")
CHARACTER_RANGE = re.compile(r"([^-\\]+)(?:-([^-\\]+))?(?:\\([1-9][0-9]{0,8}))?")


class _Set(NamedTuple):
    """A CHARSET, or an EXSET of characters to exclude."""

    command: Command
    name: str
    is_starred: bool
    options: dict[str, str]
    members: list[Word]


def read_nexus(path: PathLike, encoding: str | None) -> Dataset:
    """Several blocks of characters are joined by the names of their taxa."""
    source = Source(path, encoding)
    rows, columns = (min(map(int, each.findall(source.text)), default=1) for each in (NTAX, NCHAR))
    check_size(source.name, rows, columns)  # before the slow work
    blocks = read_blocks(source)
    found = [each for each in blocks if each.name in ("CHARACTERS", "DATA")]
    if not found:
        raise InputError(f"{source.name} has no CHARACTERS or DATA block, and so no matrix")
    dataset = Dataset(source.name, [path])
    others = [each for each in found if get_datatype(each) not in MOLECULES]
    chosen = [_Characters(each, blocks) for each in others or found]
    dataset.note_left_out(len(found) - len(chosen), "block", " of molecular sequences")
    for characters in chosen:
        characters.add_to(dataset)
    dataset.note_left_out(len(dataset.excluded), "character", " that the file excludes")
    scored = {taxon.label.text.casefold() for taxon in dataset.taxa}
    missing = join_names(quote(name) for name in chosen[0].names if name.casefold() not in scored)
    if missing:
        dataset.notes.append(f"Leaving out {missing}: the matrix has no such row.")
    return dataset


class _Characters:
    """A CHARACTERS or DATA block, with what the other blocks say of it."""

    def __init__(self, block: Block, blocks: list[Block]) -> None:
        self._block = block
        self._dimensions = block.read_options("DIMENSIONS")
        self._format = Format(block)
        declaring = block
        if block.name != "DATA" and "NEWTAXA" not in self._dimensions:
            declaring = _find_linked(block, "TAXA", blocks) or block
        commands = block.list_commands("TAXLABELS") or declaring.list_commands("TAXLABELS")
        self.names = [word.label for command in commands for word in command.words]
        self._sets = [
            found
            for other in blocks
            for found in map(_read_set, other.list_commands("CHARSET", "EXSET"))
            if _find_linked(other, "CHARACTERS", blocks, found.options) is block
        ]

    def _get_dimension(self, name: str) -> int:
        """0 if it is not given."""
        text = self._dimensions.get(name, "0")
        if not COUNT.fullmatch(text) or (name == "NCHAR" and int(text) == 0):
            raise self._block.require("DIMENSIONS").error(f"{name} must be a number above 0")
        return int(text)

    def add_to(self, dataset: Dataset) -> None:
        ntax, nchar = self._get_dimension("NTAX"), self._get_dimension("NCHAR")
        first, matrix = len(dataset.features), self._block.require("MATRIX")
        check_size(dataset.name, ntax or len(self.names) or 1, first + nchar)
        titles, states = self._read_labels(nchar)
        if self._format.is_on("TRANSPOSE"):
            rows = self._read_transposed(matrix, ntax or len(self.names), titles)
        else:
            height = ntax if self._format.has_labels else ntax or len(self.names)
            rows = read_matrix(matrix, self._format, nchar, height)
        if rows and MATCH in rows[0].scores:
            raise matrix.error("the first taxon cannot match an earlier one")

        by_name = {taxon.label.text.casefold(): taxon for taxon in dataset.taxa}
        names = self._name_rows(matrix, rows)
        if by_name and by_name.keys().isdisjoint(map(str.casefold, names)):
            raise matrix.error(
                "this matrix shares no taxon with the earlier one; give it its own file"
            )
        for name, row in zip(names, rows, strict=True):
            taxon = by_name.get(name.casefold())
            if taxon is None:
                taxon = Taxon(Label(name, "taxon"), matrix.source.find_line(row.label.offset), {})
                dataset.taxa.append(taxon)
            for at, score in enumerate(row.scores):
                taxon.scores[first + at] = rows[0].scores[at] if score == MATCH else score
        for at, title in enumerate(titles):
            label = Label(title, f"character {first + at + 1}")
            dataset.features[first + at] = Feature(label, self._format.label_states(states[at]))
        dataset.excluded |= {first + at for at in self._find_excluded(titles)}

    def _name_rows(self, matrix: Command, rows: list[MatrixRow]) -> list[str]:
        """A row gives its taxon's name or number, or else is in its place."""
        known = {str(number): name for number, name in enumerate(self.names, 1)}
        known |= {name.casefold(): name for name in self.names}
        names = []
        for number, (word, _) in enumerate(rows, 1):
            key = word.label.casefold() or str(number)
            if self.names and key not in known:
                raise matrix.error("TAXLABELS has no such taxon", word)
            names.append(known.get(key) or word.label or f"taxon {number}")
        return names

    def _read_transposed(self, matrix: Command, ntax: int, titles: list[str]) -> list[MatrixRow]:
        """A row for each taxon. A character with no title yet takes the label of its row."""
        if not self.names:
            raise matrix.error("a transposed matrix needs TAXLABELS")
        places, columns = _index_characters(titles), {}
        for at, (word, scores) in enumerate(read_matrix(matrix, self._format, ntax, len(titles))):
            place = places.get(word.label.casefold())
            if place is None and word.label and titles[at]:
                raise matrix.error("no character has this label", word)
            if place is None:
                place, titles[at] = at, word.label or titles[at]
            if place in columns:
                raise matrix.error("this character has a row already", word)
            columns[place] = scores
        by_taxon = zip(*(columns[at] for at in sorted(columns)), strict=True)
        return [MatrixRow(Word("", matrix.offset), list(scores)) for scores in by_taxon]

    def _read_labels(self, count: int) -> tuple[list[str], list[list[str]]]:
        """For each character, its title and the names of its states."""
        titles, states = [""] * count, [list[str]() for _ in range(count)]
        for command in self._block.list_commands("CHARLABELS"):
            if len(command.words) > count:
                raise command.error(f"there are only {count:,} characters", command.words[count])
            titles[: len(command.words)] = [word.label for word in command.words]
        for command in self._block.list_commands("STATELABELS", "CHARSTATELABELS"):
            for number, *words in _split_at_commas(command):
                if not COUNT.fullmatch(number.text) or not 1 <= int(number.text) <= count:
                    raise command.error(f"expected a character from 1 to {count:,}", number)
                title, names = _split_labels(command, words)
                titles[int(number.text) - 1] = title or titles[int(number.text) - 1]
                states[int(number.text) - 1] = names or states[int(number.text) - 1]
        return titles, states

    def _find_excluded(self, titles: list[str]) -> set[int]:
        """By ELIMINATE, and by the EXSET that a star puts in force."""
        named = {key: {at} for key, at in _index_characters(titles).items()}
        named |= {"all": set(range(len(titles))), ".": {len(titles) - 1}}
        in_force = [each for each in self._sets if each.command.name == "EXSET" and each.is_starred]
        lists = [(each.command, each.members) for each in in_force[-1:]]
        lists += [(each, each.words) for each in self._block.list_commands("ELIMINATE")]
        unread = {each.name: each for each in self._sets if each.command.name == "CHARSET"}
        named |= {name: set() for name in unread}  # its members join the lists instead
        excluded: set[int] = set()
        for command, words in lists:
            for word in _join_ranges(words):
                charset = unread.pop(word.label.casefold(), None)
                if charset:
                    lists.append((charset.command, charset.members))
                excluded |= _read_characters(command, word, named)
        return excluded


def _find_linked(
    block: Block, kind: str, blocks: list[Block], options: dict[str, str] | None = None
) -> Block | None:
    """The block of this kind that LINK or an option names, or else the last one before."""
    earlier = [
        each
        for each in blocks
        if each.name.replace("DATA", "CHARACTERS") == kind
        and each.begin.offset < block.begin.offset
    ]
    title = (options or {}).get(kind) or block.read_options("LINK").get(kind)
    if title is not None:
        earlier = [each for each in earlier if each.has_title(title)]
        if not earlier:
            raise block.begin.error(f"no earlier {kind} block has the TITLE {quote(title)}")
    return earlier[-1] if earlier else None


def _read_set(command: Command) -> _Set:
    """From `* name (options) = members`."""
    pieces = command.list_pieces()
    signs = [piece.keyword for piece in pieces]
    start, end = (signs.index(sign) if sign in signs else 0 for sign in "()")
    if "=" not in signs[end:]:
        raise command.error(f"{command.name} needs a name, = and a list")
    options = command._replace(words=pieces[start + 1 : end]).read_options()
    members = pieces[signs.index("=", end) + 1 :]
    if "VECTOR" in options:
        flags = enumerate("".join(member.text for member in members), 1)
        members = [Word(str(number), command.offset) for number, flag in flags if flag == "1"]
    is_starred = signs[0] == "*"
    return _Set(
        command, pieces[1 if is_starred else 0].label.casefold(), is_starred, options, members
    )


def _join_ranges(words: list[Word]) -> list[Word]:
    """3 - 9 is one word."""
    joined: list[Word] = []
    for word in words:
        if joined and (
            word.keyword.startswith(("-", "\\")) or joined[-1].keyword.endswith(("-", "\\"))
        ):
            joined[-1] = joined[-1]._replace(text=joined[-1].text + word.text, is_quoted=False)
        else:
            joined.append(word)
    return joined


def _read_characters(command: Command, word: Word, named: dict[str, set[int]]) -> set[int]:
    r"""As in 4, stem, ALL, 4-9, or 4-.\3 for every third up to the last."""
    text = word.label.casefold()
    if text in named:
        return named[text]
    found = CHARACTER_RANGE.fullmatch(text)
    if not found or not named.get(found[1]) or not named.get(found[2] or found[1]):
        raise command.error("there is no such character", word)
    first, last = min(named[found[1]]), max(named[found[2] or found[1]])
    return set(range(first, last + 1, int(found[3] or 1)))


def _index_characters(titles: list[str]) -> dict[str, int]:
    by_number = {str(at + 1): at for at in range(len(titles))}
    return by_number | {title.casefold(): at for at, title in enumerate(titles) if title}


def _split_at_commas(command: Command) -> list[list[Word]]:
    groups: list[list[Word]] = [[]]
    for piece in command.list_pieces():
        if piece.keyword == ",":
            groups.append([])
        else:
            groups[-1].append(piece)
    return [group for group in groups if group]


def _split_labels(command: Command, words: list[Word]) -> tuple[str, list[str]]:
    """The title and the states in `title / state state`."""
    signs = [word.keyword for word in words]
    slash = signs.index("/") if "/" in signs else len(words)
    titles, states = words[:slash], words[slash + 1 :]
    if command.name == "STATELABELS":
        titles, states = [], states if slash == 0 else words
    strays = titles[1:] + [word for word in states if word.keyword in set(PUNCTUATION)]
    if strays:
        raise command.error("put a label with spaces or punctuation in quotes", strays[0])
    return titles[0].label if titles else "", [word.label for word in states]
