"""The manual's examples run.

In a `console` block, each `$` line is run, and the lines under it must appear in its output, in
order; `...` stands for anything. A `python` block is run as a script, `pycon` as a doctest.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import fewest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_examples(page, run):
    if (ROOT / "examples").is_dir():
        shutil.copytree(ROOT / "examples", "examples")
    names = {"__name__": "manual"}
    for kind, block in BLOCK.findall(page.read_text()):
        if kind == "python":
            if saved := re.match(r"# (\w+\.py)\n", block):
                Path(saved[1]).write_text(block)
            exec(block, names)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
        else:
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", block, re.MULTILINE):
                program, *words = shlex.split(command, comments=True)
                assert program == "fewest"
                pieces = [re.escape(piece.strip()) for piece in shown.split("...")]
                assert re.search(".*".join(pieces), run(shlex.join(words)).out, re.DOTALL), command


def test_every_public_name_is_documented():
    reference = (ROOT / "docs/reference.md").read_text()
    for name in fewest.__all__:
        assert getattr(fewest, name).__doc__
        assert f"`{name}" in reference


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
