"""What the server refuses, and that nothing outlives it."""

import http.client
import io
import json
import os
import signal
import time
import zipfile
from urllib.parse import urlsplit

import psutil
import pytest

from fewest.app.uploads import Uploads

ENDLESS = {
    "game": "mastermind",
    "parameters": [["pegs", "5"], ["colors", "7"]],
    "objective": "average",
}


def send(address, path, body=None, headers=()):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=100)
    kind = "application/octet-stream" if isinstance(body, bytes) else "application/json"
    sent = body if body is None or isinstance(body, bytes) else json.dumps(body)
    connection.request(
        "GET" if body is None else "POST", path, sent, {"Content-Type": kind} | dict(headers)
    )
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    return response.status, json.loads(text) if text.startswith("{") else text


def zip_up(files):
    with zipfile.ZipFile(written := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, held in files.items():
            archive.writestr(name, held)
    return written.getvalue()


def test_it_listens_on_loopback_alone(serving):
    with serving() as (process, address):
        assert send(address, "/")[0] == 200
        listening = [
            each.laddr.ip
            for each in psutil.Process(process.pid).net_connections()
            if each.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Content-Type": "text/plain"}, 400),
    ],
)
def test_only_its_own_page_is_answered(headers, status, address):
    assert send(address, "/ask/advise", {"game": "tower"}, headers)[0] == status


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ({"game": "examples/eggs.py"}, "unknown game"),
        ({"game": "examples/sedges.csv"}, "unknown game"),
        ({"game": "own"}, "unknown game"),
        ({"game": "wordle", "parameters": [["answers", "README.md"]]}, "cannot be set here"),
        ({"game": "wordle", "parameters": [["language", "../README.md"]]}, "a code"),
        ({"game": "tower", "strategy": "player.py"}, "unknown field"),
        ({"game": "tower", "lies": "x"}, "bad request"),
    ],
)
def test_no_question_can_name_a_file(question, words, address):
    status, answer = send(address, "/ask/advise", question)
    assert (status, words in answer["error"]) == (400, True)


def test_a_column_cannot_name_a_file(address):
    upload = send(address, "/uploads?name=t.csv", b"name,a\nP,x\nQ,y\n")[1]["result"]
    _, answer = send(address, "/ask/table", {"upload": upload, "roles": {"@t.csv": "ignore"}})
    assert "unknown column '@t.csv'" in answer["result"]["fault"]
    assert send(address, "/ask/table", {"upload": "../t.csv"})[0] == 400


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("game.py", lambda: b"print(1)", "must end in"),
        ("t.zip", lambda: b"no zip", "cannot be unzipped"),
        ("t.zip", lambda: zip_up({"t.csv": "a"}), "one DELTA folder"),
        ("t.zip", lambda: zip_up({"specs": "", "items": b" " * 61 * 10**6}), "too large"),
    ],
)
def test_bad_uploads(name, make, words, address):
    assert words in send(address, f"/uploads?name={name}", make())[1]["error"]


def test_a_large_upload_is_refused_before_it_is_read(address):
    assert (
        "20 MB"
        in send(address, "/uploads?name=t.csv", b"", {"Content-Length": str(10**9)})[1]["error"]
    )


def test_uploads_stay_in_their_folder_and_bring_no_code(tmp_path):
    (folder := tmp_path / "a/b").mkdir(parents=True)
    uploads = Uploads(folder)
    uploads.add("../../t.csv", b"x")
    uploads.add(
        "..a.zip",
        zip_up({"../../specs": "", "../../docx.py": "", "../../..\\up": "", "/other": ""}),
    )
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert sorted(path.name for path in files) == ["specs", "t.csv", "up"]
    assert all(path.is_relative_to(folder) for path in files)


def test_searches_are_limited_in_number_and_give_only_their_own_files(address):
    jobs = [send(address, "/start/solve", ENDLESS)[1] for _ in range(4)]
    assert "2 searches are running" in "".join(each.get("error", "") for each in jobs)
    for job in (each["result"] for each in jobs if "result" in each):
        assert send(address, f"/jobs/{job}/..%2F..")[0] in (400, 404)
        assert send(address, f"/jobs/{job}/strategy.json")[0] == 400
        send(address, f"/jobs/{job}/stop", {})


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_searches_end_with_the_server(stop, serving, tmp_path):
    with serving(env=os.environ | {"TMPDIR": str(tmp_path)}) as (process, address):
        job = send(address, "/start/solve", ENDLESS)[1]["result"]
        while not send(address, f"/jobs/{job}")[1]["result"]["points"]:
            time.sleep(0.1)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        process.wait()
        while any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in children):
            time.sleep(0.1)
    assert len(children) >= 2
    assert stop == signal.SIGKILL or list(tmp_path.iterdir()) == []


def test_a_port_that_is_taken(address, refused):
    assert "cannot be used" in refused(f"serve --no-browser --port {urlsplit(address).port}")
