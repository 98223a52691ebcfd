import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from fewest import cli

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("FEWEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs other people's data: set FEWEST_DATA to its folder")
    return Path(folder).resolve()


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run_command(line, status=0):
        words = shlex.split(line)
        found = cli.run(words)
        out, err = capsys.readouterr()
        assert found == status, err
        as_json = json.loads(out) if "--json" in words and out else None
        return SimpleNamespace(out=out, err=err, json=as_json)

    return run_command


@pytest.fixture
def run_alone(run):
    """Its JSON. For --memory, which would count all that earlier tests left in this process."""

    def run_process(line):
        command = [sys.executable, "-m", "fewest", *shlex.split(line)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    return run_process


@pytest.fixture
def refused(run):
    """Runs a command that must fail with one line, and returns that line."""

    def refusal(line, status=2):
        result = run(line, status)
        assert result.out == ""
        assert result.err.startswith("fewest: ")
        assert result.err.count("\n") == 1
        return result.err

    return refusal


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a page, and fails on any error, dialog or request."""
    context, troubles = browser.new_context(permissions=["clipboard-read", "clipboard-write"]), []

    def open_page(html, address="", width=390, mode="light"):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=mode)
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: troubles.append(dialog.dismiss()))
        local = ("file:", "data:", "about:")
        page.on("request", lambda asked: asked.url.startswith(local) or troubles.append(asked))
        (tmp_path / "page.html").write_text(html)
        page.goto((tmp_path / "page.html").as_uri() + address)
        return page

    yield open_page
    context.close()
    assert troubles == []
