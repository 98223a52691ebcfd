"""Other systems than this one: what can be compiled for them, emulated, or taken away."""

import shutil
import subprocess
import sys
import sysconfig
from types import SimpleNamespace

import pytest
from building import ROOT, environment_with, output_of

from fewest.util import files as reading
from fewest.util.errors import InputError

SCANS = "cpp/table/scan.cpp"
X86_SCANNERS = {"avx2": ["-mavx2"], "avx512": ["-mavx512bw", "-mavx512vl"]}
# Enough of another system's pyconfig.h for Python's headers to compile.
PYCONFIG = """
#include <stdint.h>
#include <sys/types.h>
#define SIZEOF_INT 4
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_LONG_LONG 8
#define SIZEOF_SIZE_T 8
#define SIZEOF_VOID_P 8
#define SIZEOF_WCHAR_T __SIZEOF_WCHAR_T__
#define HAVE_SSIZE_T 1
#define HAVE_STDDEF_H 1
#define HAVE_WCHAR_H 1
#ifdef _WIN32
#define MS_WINDOWS 1
#define NT_THREADS 1
#else
#define HAVE_PTHREAD_H 1
#define _POSIX_THREADS 1
#endif
"""
# Runs the command line without what only POSIX has. The libraries first see the true system.
AS_IF_ON_WINDOWS = """
import os, signal, sys
import chardet, click, jinja2, msgspec, numpy, psutil, shutil, subprocess, sysconfig
sysconfig.get_paths()
sys.platform = "win32"
sys.modules.update(resource=None, fcntl=None, termios=None, pwd=None)
for name in ("sysconf", "sched_getaffinity", "killpg", "fork", "getuid", "set_blocking"):
    delattr(os, name)
del signal.SIGKILL, signal.SIGALRM, signal.setitimer
from fewest.__main__ import main
main()
"""


def test_solving_showing_and_verifying_need_no_posix(tmp_path):
    def fewest(line):
        command = [sys.executable, "-c", AS_IF_ON_WINDOWS, *line.split()]
        return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path)

    solved = fewest("solve tower -o s.json --proof p.jsonl --checkpoint c.ckpt")
    assert "5 guesses" in solved.stdout, solved.stderr
    assert "at least 5: optimal" in fewest("verify s.json p.jsonl").stdout
    assert "<title>" in fewest("show s.json --format html").stdout
    assert "WSL" in fewest("judge tower -- player").stderr


@pytest.mark.parametrize("reported", [0, 1, 4, 9, 10])
def test_a_file_is_read_past_the_size_that_the_system_reports(reported, tmp_path, monkeypatch):
    """On macOS, a pipe's size is the number of bytes that wait in it."""
    path = tmp_path / "words.txt"
    path.write_bytes(b"0123456789")
    with monkeypatch.context() as patch:
        patch.setattr("os.fstat", lambda _: SimpleNamespace(st_size=reported))
        assert reading.read_bytes(path, 10) == b"0123456789"
        with pytest.raises(InputError, match="larger than the limit"):
            reading.read_bytes(path, 9)


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    return environment_with(tmp_path_factory.mktemp("tools"), "ziglang", "nanobind", "cibuildwheel")


@pytest.fixture(scope="module")
def includes(tools, tmp_path_factory):
    python = shutil.copytree(sysconfig.get_path("include"), tmp_path_factory.mktemp("h") / "python")
    (python / "pyconfig.h").write_text(PYCONFIG)
    nanobind = output_of(tools / "python", "-m", "nanobind", "--include_dir").strip()
    return ["-isystem", python, "-isystem", nanobind, "-I", "cpp"]


def compile_for(target, tools, *arguments):
    zig = [tools / "python", "-m", "ziglang", "c++", "-target", target]
    output_of(*zig, "-std=c++20", "-O2", *arguments, cwd=ROOT)


@pytest.mark.release
@pytest.mark.timeout(3600)
@pytest.mark.parametrize(
    "target", ["x86_64-windows-gnu", "aarch64-macos.13.0", "x86_64-macos.13.0", "aarch64-linux-gnu"]
)
def test_the_extensions_compile_for(target, tools, includes, tmp_path):
    is_x86 = target.startswith("x86_64")
    common = [*includes, "-Wall", "-Wextra", "-Werror", "-c", "-o", tmp_path / "object.o"]
    for source in sorted(ROOT.glob("cpp/**/bindings.cpp")):
        compile_for(target, tools, *common, *(["-DFEWEST_X86"] if is_x86 else []), source)
    for name, flags in ({"baseline": []} | (X86_SCANNERS if is_x86 else {})).items():
        compile_for(target, tools, *common, f"-DFEWEST_SCANNERS={name}_scanners", *flags, SCANS)


@pytest.mark.release
@pytest.mark.timeout(3600)
@pytest.mark.skipif(not shutil.which("qemu-aarch64"), reason="needs qemu-user")
def test_the_scans_on_arm_equal_the_baseline(tools, tmp_path):
    sources = ["-I", "cpp", "-DFEWEST_SCANNERS=baseline_scanners", SCANS, "tests/print_scans.cpp"]
    output_of("c++", "-std=c++20", "-O2", *sources, "-o", tmp_path / "here", cwd=ROOT)
    compile_for("aarch64-linux-musl", tools, *sources, "-o", tmp_path / "arm")
    expected = output_of(tmp_path / "here").splitlines()
    assert len(set(expected)) > 200
    assert output_of("qemu-aarch64", tmp_path / "arm").splitlines() == expected


@pytest.mark.release
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("platform", ["linux", "macos", "windows"])
def test_cibuildwheel_takes_its_settings(platform, tools):
    listing = ["--print-build-identifiers", "--platform", platform, ROOT]
    builds = output_of(tools / "cibuildwheel", *listing).split()
    assert any(build.startswith("cp311-") for build in builds)
    assert not any("32" in build.split("-")[1] or "musl" in build for build in builds)
