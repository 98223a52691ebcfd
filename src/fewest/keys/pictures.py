"""The pictures that a table names. They are read from its own folder, and never fetched."""

import io
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from fewest.keys.outline import Outline
from fewest.keys.steps import Lead, Step
from fewest.util.deadline import check_deadline
from fewest.util.errors import warn
from fewest.util.wording import join_names, pluralize, quote

SIZE = 480  # pixels on the longer side, at most
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP")
MAX_PIXELS = 80_000_000
MAX_ON_LEAD = 4

Subject = tuple[str, str]  # a test and its state, or "" and a thing


class Picture(NamedTuple):
    jpeg: bytes  # made afresh, and so without the place where a photograph was taken
    width: int
    height: int


def load_pictures(outline: Outline) -> dict[Subject, Picture]:
    table = outline.table
    if table is None or table.media is None:
        return {}
    folder, names = table.media
    kept = {"", *table.things.tests}, set(table.things.targets or table.things.names)
    names = {
        (test, what): name
        for (test, what), name in names.items()
        if test in kept[0] and (test or what in kept[1])
    }
    loaded, wanted = {}, dict.fromkeys(names.values())
    for number, name in enumerate(wanted, 1):
        check_deadline(f"reading picture {number:,} of {len(wanted):,}")
        if picture := _read(folder.expanduser(), name):
            loaded[name] = picture
    if missing := [quote(name) for name in wanted if name not in loaded]:
        warn(
            f"Leaving out {pluralize(len(missing), 'picture')}: {join_names(missing, 2)}. A picture must be "
            "a JPEG, PNG or the like in the table's own folder, or below it. None is ever fetched."
        )
    return {subject: loaded[name] for subject, name in names.items() if name in loaded}


def _read(folder: Path, name: str) -> Picture | None:
    """An address stands for the file here that has its last part as its name."""
    from PIL import Image, ImageOps

    name = name.replace("\\", "/")
    for place in (name, unquote(name), unquote(name.rpartition("/")[2]) if "://" in name else name):
        try:
            path = (folder / place).resolve()
            if not (path.is_relative_to(folder.resolve()) and path.is_file()):
                continue
            with Image.open(path, formats=FORMATS) as opened:
                if opened.width * opened.height > MAX_PIXELS:
                    return None
                opened.thumbnail((SIZE, SIZE))
                clear = ImageOps.exif_transpose(opened).convert("RGBA")
        except (OSError, ValueError, RuntimeError, Image.DecompressionBombError):
            continue
        image, written = Image.new("RGB", clear.size, "white"), io.BytesIO()
        image.paste(clear, mask=clear)
        image.save(written, "JPEG", quality=82)
        return Picture(written.getvalue(), *image.size)
    return None


def list_subjects(step: Step | None, lead: Lead, pictured: Container[Subject]) -> list[Subject]:
    """Those of a lead's states, and of the things at its end, that have pictures."""
    states = [(step.test, state) for state in lead.found.states] if step and lead.found else []
    subjects = (*states, *(("", name) for name in lead.names))
    return [subject for subject in subjects if subject in pictured][:MAX_ON_LEAD]
