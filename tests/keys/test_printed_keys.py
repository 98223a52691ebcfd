"""Keys for a journal: their phrases, their documents and their pictures."""

import io
import shutil
import subprocess
from pathlib import Path

import docx
import pytest
from PIL import Image
from pypdf import PdfReader
from test_keys import SEDGES, save

import fewest

pytestmark = pytest.mark.filterwarnings("ignore::fewest.util.errors.FewestWarning")
PROGRAMS_WORDS = ("fewest", "optimal", "The table", "Taken as", "Warning", "on average", "python")


@pytest.mark.parametrize(
    ("title", "cells", "phrases"),
    [
        ("leaf_shape", ["round", "long"], ["leaf shape round", "leaf shape long"]),
        ("feathers", ["yes", "no"], ["feathers: yes", "feathers: no"]),
        ("Length (cm)", ["1-2", "3-4"], ["Length at most 2.5 cm", "Length more than 2.5 cm"]),
        ("mass_g", ["1.5", "8.5"], ["mass at most 5 g", "mass more than 5 g"]),
        ("stamens", ["0-1", "2-4"], ["stamens at most 1 ", "stamens more than 1 "]),
        ("stamens", ["2-3", "4+"], ["stamens at most 3 "]),
        ("stem", ["stem round", "stem flat"], [". stem round", ". stem flat"]),
        ("flowering", ["Mar-Jul", "Sep-Oct"], ["March to July", "September or October"]),
        (
            "tip",
            ["/".join(f"of the kind number {c}" for c in "abcdefg"), "blunt"],
            ["1b. tip other than blunt"],
        ),
    ],
)
def test_a_lead_reads_as_a_phrase(title, cells, phrases):
    printed = str(
        fewest.key([{"name": name, title: cell} for name, cell in zip("PQ", cells, strict=True)])
    )
    assert [phrase for phrase in phrases if phrase not in printed] == []


def test_wrapped_names_stay_under_their_lead(run):
    save("name,a\n" + "".join(f"Quite a long name number {n},x\n" for n in range(4)) + "Z,y\n")
    first, *rest, last = run("key t.csv").out.partition("\n1a.")[2].splitlines()
    assert rest
    assert all(len(line) - len(line.lstrip()) > first.index("Quite") + 3 for line in rest)
    assert last.startswith("1b.")


@pytest.mark.parametrize("suffix", ["txt", "md", "docx"])
def test_a_saved_key_has_its_title_and_no_word_of_the_program(suffix, run):
    save(SEDGES)
    run(f"key t.csv --title 'Sedges of Fife' -o k.{suffix}")
    text = read_text(f"k.{suffix}")
    assert text.lstrip("# ").startswith("Sedges of Fife\n")
    assert [word for word in PROGRAMS_WORDS if word in text] == []


def read_text(name):
    if not name.endswith(".docx"):
        return Path(name).read_text()
    document = docx.Document(name)
    facts = document.core_properties
    return "\n".join([*(each.text for each in document.paragraphs), facts.author, facts.comments])


def test_a_document_has_styles_and_names_in_italics(run):
    save('name,a\nPoa alpina var. vivipara L.,x\n"<w:b/> &amp;\x01",y\n')
    run("key t.csv italics=true -o k.docx")
    title, first, second = docx.Document("k.docx").paragraphs
    assert [each.style.name for each in (title, first, second)] == [
        "Title",
        "Key First Lead",
        "Key Lead",
    ]
    assert [each.text for each in first.runs if each.style.font.italic] == [
        "Poa alpina",
        "vivipara",
    ]
    assert second.text.startswith("1b.\tA: y \t<w:b/> &amp;")
    assert second.style.paragraph_format.tab_stops[-1].leader.name == "DOTS"


@pytest.mark.slow
def test_libreoffice_draws_the_dot_leaders(run, tmp_path):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice on the PATH")
    save(SEDGES)
    run("key t.csv -o k.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", "k.docx"], check=True)
    [page] = PdfReader("k.pdf").pages
    assert "......nana" in page.extract_text().replace(" ", "")


def test_pictures_come_only_from_beside_the_table(run, tmp_path):
    Path("key/photos").mkdir(parents=True)
    place = Image.Exif()
    place[0x010E] = "my home address"
    for name in ("key/photos/a 1.jpg", "key/b.png", "private.png"):
        Image.new("RGB", (1200, 900), "red").save(name, exif=place)
    Path("key/link.png").symlink_to(tmp_path / "private.png")
    Path("key/text.png").write_text("not a picture")
    names = [
        "photos\\a 1.jpg",
        "http://example.invalid/x/b.png",
        "../private.png",
        tmp_path / "private.png",
    ]
    names += ["link.png", "text.png", "http://example.invalid/c.png", ""]
    save(
        "name,photo,a\n" + "".join(f"T{n},{name},s{n}\n" for n, name in enumerate(names)),
        "key/t.csv",
    )
    made = run("key key/t.csv image=photo -o k.docx")
    assert "Leaving out 5 pictures" in made.err
    document = docx.Document("k.docx")
    assert len(document.inline_shapes) == 2
    for part in document.part.package.image_parts:
        assert Image.open(io.BytesIO(part.blob)).size == (480, 360)
        assert b"address" not in part.blob
    run("key key/t.csv image=photo -o k.json")
    assert ".png" not in Path("k.json").read_text()


def test_the_media_of_an_sdd_file(data, run):
    shutil.copy(data / "keys/genetta.sdd.xml", "g.xml")
    media = fewest.read_table("g.xml").media.names
    Image.new("RGB", (40, 30)).save(media["", "Genetta thierryi"].rpartition("/")[2], "JPEG")
    assert "None is ever fetched" in run("key g.xml -o k.docx").err
    assert len(docx.Document("k.docx").inline_shapes) == 1
