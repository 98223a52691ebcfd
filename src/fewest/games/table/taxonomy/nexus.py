"""Reads the characters of a NEXUS file (Maddison, Swofford and Maddison, 1997)."""

import re
from collections.abc import Iterator
from decimal import Decimal
from string import digits
from typing import NamedTuple

from fewest.games.table.spreadsheet.limits import check_size
from fewest.games.table.taxonomy.dataset import (
    NOT_APPLICABLE,
    UNKNOWN,
    Dataset,
    Feature,
    Label,
    Score,
    Source,
    Taxon,
    merge_scores,
    score_numbers,
)
from fewest.games.table.taxonomy.nexus_syntax import PUNCTUATION, Block, Command, Word, read_blocks
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import join_names, pluralize, quote

NTAX = re.compile(r"\bNTAX\s*=\s*(\d{1,18})", re.IGNORECASE)
NCHAR = re.compile(r"\bNCHAR\s*=\s*(\d{1,18})", re.IGNORECASE)
COUNT = re.compile(r"[0-9]{1,18}")
CHARACTER_RANGE = re.compile(r"([^-\\]+)(?:-([^-\\]+))?(?:\\([1-9][0-9]{0,8}))?")

BASES = "R={AG} Y={CT} M={AC} K={GT} S={CG} W={AT} H={ACT} B={CGT} V={ACG} D={AGT} N=? X=?"
MOLECULES = {  # the symbols and equates of each DATATYPE
    "DNA": ("ACGT", BASES),
    "RNA": ("ACGU", BASES.replace("T", "U")),
    "NUCLEOTIDE": ("ACGT", f"{BASES} U=T"),
    "PROTEIN": ("ACDEFGHIKLMNPQRSTVWY*", "B={DN} Z={EQ} X=?"),
}
SWITCH = "YES|NO|TRUE|FALSE"
FORMATS = {  # the values that are obeyed; any other is refused
    "DATATYPE": "|".join(["STANDARD", "RESTRICTION", "BINARY", "CONTINUOUS", *MOLECULES]),
    "ITEMS": "STATES|AVERAGE|MEDIAN|(?=.*MIN)(?=.*MAX)( ?(MIN|MAX|AVERAGE|MEDIAN))+",
    "STATESFORMAT": "STATESPRESENT|INDIVIDUALS",
    "LABELS": f"{SWITCH}|LEFT",
    **dict.fromkeys(["NOLABELS", "TOKENS", "NOTOKENS", "RESPECTCASE"], SWITCH),
    **dict.fromkeys(["INTERLEAVE", "TRANSPOSE"], SWITCH),
    **dict.fromkeys(["MISSING", "GAP", "MATCHCHAR"], r"\S"),
    **dict.fromkeys(["SYMBOLS", "EQUATE"], ".*"),
}
LISTED = r"\([^()]*\)|\{[^{}]*\}"
EQUATE = re.compile(rf"(\S)\s*=\s*({LISTED}|\S)")
SYMBOL_RANGE = re.compile(r"([0-9A-Za-z]) ?~ ?([0-9A-Za-z])")
NUMBER = r"[+-]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][+-]?[0-9]{1,2})?"
NUMBERS = re.compile(rf"({NUMBER})(?:-({NUMBER}))?")
MATCH = Score()  # stands for the first taxon's score


class _Row(NamedTuple):
    label: Word
    scores: list[Score]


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
    others = [each for each in found if _get_datatype(each) not in MOLECULES]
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


def _get_datatype(block: Block) -> str:
    return block.read_options("FORMAT").get("DATATYPE", "STANDARD").upper()


class _Characters:
    """A CHARACTERS or DATA block, with what the other blocks say of it."""

    def __init__(self, block: Block, blocks: list[Block]) -> None:
        self._block = block
        self._dimensions = block.read_options("DIMENSIONS")
        self._format = _Format(block)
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
            rows = _read_matrix(matrix, self._format, nchar, height)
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

    def _name_rows(self, matrix: Command, rows: list[_Row]) -> list[str]:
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

    def _read_transposed(self, matrix: Command, ntax: int, titles: list[str]) -> list[_Row]:
        """A row for each taxon. A character with no title yet takes the label of its row."""
        if not self.names:
            raise matrix.error("a transposed matrix needs TAXLABELS")
        places, columns = _index_characters(titles), {}
        for at, (word, scores) in enumerate(_read_matrix(matrix, self._format, ntax, len(titles))):
            place = places.get(word.label.casefold())
            if place is None and word.label and titles[at]:
                raise matrix.error("no character has this label", word)
            if place is None:
                place, titles[at] = at, word.label or titles[at]
            if place in columns:
                raise matrix.error("this character has a row already", word)
            columns[place] = scores
        by_taxon = zip(*(columns[at] for at in sorted(columns)), strict=True)
        return [_Row(Word("", matrix.offset), list(scores)) for scores in by_taxon]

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


class _Format:
    """How a matrix is laid out, and what each entry means."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._options = options = block.read_options("FORMAT")
        self.is_continuous = _get_datatype(block) == "CONTINUOUS"
        self._check_options()
        self.has_labels = not self.is_on("NOLABELS") and self.is_on("LABELS", "YES")
        self._fold = str if self.is_on("RESPECTCASE") else str.upper
        self._entry = re.compile(rf"{LISTED}|\S+" if self.is_continuous else rf"{LISTED}|\S")

        given = "".join(_spell_ranges(options.get("SYMBOLS", "")).split())
        usual, equates = MOLECULES.get(_get_datatype(block), ("" if given else digits, ""))
        self.symbols = "" if self.is_continuous else "".join(dict.fromkeys(usual + given))
        meanings = {"-": NOT_APPLICABLE, ".": MATCH, "?": UNKNOWN}
        meanings |= {symbol: Score(frozenset([at])) for at, symbol in enumerate(self.symbols)}
        special = {"GAP": NOT_APPLICABLE, "MATCHCHAR": MATCH, "MISSING": UNKNOWN}
        meanings |= {options[name]: score for name, score in special.items() if name in options}
        self._scores = {self._fold(symbol): score for symbol, score in meanings.items()}
        self._add_equates(f"{equates} {options.get('EQUATE', '')}")

    def is_on(self, name: str, default: str = "NO") -> bool:
        return self._options.get(name, default).upper() not in ("NO", "FALSE")

    def _check_options(self) -> None:
        for name, value in self._options.items():
            is_obeyed = re.fullmatch(FORMATS.get(name, "(?!)"), value.upper(), re.DOTALL)
            if not is_obeyed or (name == "TOKENS" and self.is_on(name) and not self.is_continuous):
                option = name if value == "YES" else f"{name}={value}"
                raise self._refuse(f"{quote(option)} in FORMAT is not supported")

    def _add_equates(self, equates: str) -> None:
        if EQUATE.sub("", equates).strip():
            raise self._refuse('EQUATE must be of the form "E=(01) F=2"')
        for symbol, entry in EQUATE.findall(equates):
            score = self._read_entry(entry)
            if score is None:
                raise self._refuse(f"EQUATE has {quote(entry)}, which is not made of SYMBOLS")
            self._scores[symbol] = score  # case counts here
            self._scores.setdefault(self._fold(symbol), score)

    def _refuse(self, cause: str) -> InputError:
        return self._block.list_commands("FORMAT")[0].error(cause)

    def label_states(self, names: list[str]) -> list[Label] | None:
        if self.is_continuous:
            return None
        pairs = zip(names + [""] * len(self.symbols), self.symbols, strict=False)
        return [Label(name, f"state {symbol}", "" if name else symbol) for name, symbol in pairs]

    def read_entries(self, text: str) -> list[tuple[str, Score | None]]:
        return [(entry, self._read_entry(entry)) for entry in self._entry.findall(text)]

    def _read_entry(self, entry: str) -> Score | None:
        """None if it means nothing."""
        known = self._scores.get(entry) or self._scores.get(self._fold(entry))
        if known:
            return known
        if len(entry) > 2 and entry[0] in "({":
            inner = re.sub("[,/({})]", " ", _spell_ranges(entry[1:-1]))
            scores = [score for _, score in self.read_entries(inner)]
            members = [score for score in scores if score is not None and score != MATCH]
            return merge_scores(members) if len(members) == len(scores) else None
        found = NUMBERS.fullmatch(entry) if self.is_continuous else None
        return score_numbers(Decimal(end) for end in found.groups() if end) if found else None


def _spell_ranges(text: str) -> str:
    """0~3 is 0123."""
    return SYMBOL_RANGE.sub(
        lambda found: "".join(map(chr, range(ord(found[1]), ord(found[2]) + 1))), text
    )


def _read_matrix(matrix: Command, form: _Format, width: int, height: int) -> list[_Row]:
    """A row that is too long or too short is refused, with its line. A height of 0 is any."""
    if form.is_on("INTERLEAVE"):
        rows = _read_interleaved(matrix, form, height)
    else:
        rows = _read_whole(matrix, form, width)
    for label, scores in rows:
        if len(scores) != width:
            count = pluralize(len(scores), "entry")
            cause = f"{quote(label.label)} has {count}, but DIMENSIONS promises {width:,}"
            raise matrix.source.error(label.offset, cause)
    if height and len(rows) != height:
        count = pluralize(len(rows), "row")
        raise matrix.error(f"the matrix has {count}, but DIMENSIONS promises {height:,}")
    return rows


def _read_whole(matrix: Command, form: _Format, width: int) -> list[_Row]:
    """A row may go on over several lines, and several rows may share one."""
    rows: list[_Row] = []
    for word in _group_brackets(matrix.words):
        is_full = not rows or len(rows[-1].scores) >= width
        if form.has_labels:
            is_data = not word.is_quoted and all(score for _, score in form.read_entries(word.text))
            starts_row = (
                (word.starts_line or not is_data) if is_full else (word.starts_line and not is_data)
            )
            if starts_row or not rows:
                rows.append(_Row(word, []))
                continue
        elif is_full:
            rows.append(_Row(Word("", word.offset), []))
        _extend_row(matrix, form, rows[-1], word)
    return rows


def _read_interleaved(matrix: Command, form: _Format, height: int) -> list[_Row]:
    """Each line goes on with the row that it names, or else with the next in turn."""
    lines: list[list[Word]] = []
    for word in _group_brackets(matrix.words):
        if word.starts_line or not lines:
            lines.append([])
        lines[-1].append(word)
    rows: dict[str | int, _Row] = {}
    for number, words in enumerate(lines):
        label = words.pop(0) if form.has_labels else Word("", words[0].offset)
        key = label.label.casefold() or number % (height or len(lines))
        row = rows.setdefault(key, _Row(label, []))
        for word in words:
            _extend_row(matrix, form, row, word)
    return list(rows.values())


def _extend_row(matrix: Command, form: _Format, row: _Row, word: Word) -> None:
    for entry, score in form.read_entries(word.text):
        if score is None:
            wanted = "a number" if form.is_continuous else f"one of the SYMBOLS {form.symbols}"
            where = f"entry {len(row.scores) + 1:,} of {quote(row.label.label)}"
            cause = f"{where} is {quote(entry)}, which is not {wanted}"
            raise matrix.source.error(word.offset, cause)
        row.scores.append(score)


def _group_brackets(words: list[Word]) -> Iterator[Word]:
    """The words, with those that share a pair of brackets taken together."""
    group: list[Word] = []
    depth = 0
    for at, word in enumerate(words, 1):
        group.append(word)
        depth += sum(map(word.keyword.count, "({")) - sum(map(word.keyword.count, ")}"))
        if depth <= 0 or at == len(words):
            yield group[0]._replace(text=" ".join(each.text for each in group))
            group, depth = [], 0
