"""Other ways to build: the packages that users install, the oldest dependencies, and sanitizers."""

import os
import re
import sys
import tomllib
from pathlib import Path

import pytest
from building import ROOT, environment_with, output_of

pytestmark = [pytest.mark.release, pytest.mark.timeout(3600)]


def test_the_wheel_needs_no_compiler(tmp_path):
    output_of("make", "wheel", f"DIST={tmp_path / 'dist'}", cwd=ROOT)
    (wheel,) = (tmp_path / "dist").iterdir()
    assert "manylinux" in wheel.name
    assert "is consistent with" in " ".join(
        output_of(ROOT / ".venv/bin/auditwheel", "show", wheel).split()
    )
    tools = environment_with(tmp_path, "--only-binary=:all:", "hypothesis", "pytest-timeout")
    bare = os.environ | {"PATH": str(tools)}
    output_of(tools / "pip", "install", "--only-binary=:all:", wheel, env=bare)
    assert str(tmp_path) in output_of("python", "-c", "import fewest; print(fewest)", env=bare)
    readme = ["-p", "no:cacheprovider", "tests/test_docs.py::test_examples[README.md]"]
    assert "1 passed" in output_of("pytest", *readme, cwd=ROOT, env=bare)
    assert '"guess"' in output_of("fewest", "assist", "wordle", "--json", env=bare)


@pytest.mark.parametrize("source", ["sdist", "git"])
def test_an_installed_package_works_outside_the_checkout(source, tmp_path):
    if source == "git":
        requirement = f"git+{ROOT.as_uri()}"
    else:
        builder = environment_with(tmp_path / "builder", "build") / "python"
        output_of(builder, "-m", "build", "--sdist", "-o", tmp_path / "dist", ROOT)
        (requirement,) = (tmp_path / "dist").iterdir()
    fewest = environment_with(tmp_path, requirement) / "fewest"
    assert "5 guesses" in output_of(fewest, "solve", "tower", cwd=tmp_path)
    # It can join this checkout's cluster, though another build compiled its kernel.
    digest = ["-c", "from fewest.search.cluster.worker import BUILD; print(BUILD)"]
    assert output_of(fewest.with_name("python"), *digest) == output_of(sys.executable, *digest)


def lowest(requirements):
    """Pins each to its floor, which it must have."""
    floors = [each.split(",")[0] for each in requirements]
    assert all(re.fullmatch(r"[\w-]+>=[\d.]+", each) for each in floors), requirements
    return [each.replace(">=", "==") for each in floors]


def test_the_lowest_declared_versions(tmp_path):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())
    project, extras = declared["project"], declared["project"]["optional-dependencies"]
    cmake = re.search(r"required\(VERSION ([\d.]+)\)", (ROOT / "CMakeLists.txt").read_text())[1]
    builders = [*lowest(declared["build-system"]["requires"]), f"cmake=={cmake}.*", "ninja"]
    tools = environment_with(tmp_path, *builders)
    variables = os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    pins = lowest([*project["dependencies"], *extras["cluster"], *extras["words"]])
    install = [tools / "pip", "install", "--no-build-isolation", f"{ROOT}[test]", *pins]
    output_of(*install, env=variables)
    tests = [tools / "python", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    assert " passed" in output_of(*tests, "-n", "2", "--dist=loadfile", cwd=ROOT, env=variables)
    faults = ["-n", "2", "-m", "slow", "tests/search/test_cluster_faults.py"]
    assert " passed" in output_of(*tests, *faults, cwd=ROOT, env=variables)


@pytest.mark.parametrize(
    ("sanitizers", "runtime"), [("address,undefined", "asan"), ("thread", "tsan")]
)
def test_the_kernel_under_sanitizers(sanitizers, runtime, tmp_path):
    libraries = [
        output_of("c++", f"-print-file-name=lib{name}.so").strip() for name in (runtime, "stdc++")
    ]
    if not Path(libraries[0]).is_absolute():
        pytest.skip(f"the compiler has no lib{runtime}")
    spec = f"--config-settings=cmake.define.FEWEST_SANITIZE={sanitizers}"
    python = environment_with(tmp_path, spec, f"{ROOT}[test]") / "python"
    variables = {
        "LD_PRELOAD": " ".join(libraries),
        "ASAN_OPTIONS": "detect_leaks=0",  # Python keeps memory until it exits
        "TSAN_OPTIONS": "halt_on_error=1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    # Older ThreadSanitizers cannot start in the address space that newer kernels randomise.
    fixed_addresses = ["setarch", "-R"] if runtime == "tsan" else []
    command = ["env", *(f"{name}={value}" for name, value in variables.items()), python]
    files = ["kernel", "checker"]
    if runtime == "asan":
        files += ["objectives", "distill", "static", "proofs", "forged_proofs"]
    tests = [
        "-m",
        "pytest",
        "-q",
        "--capture=sys",
        *(str(next(ROOT.glob(f"tests/*/test_{name}.py"))) for name in files),
    ]
    assert " passed" in output_of(*fixed_addresses, *command, *tests, cwd=ROOT, env=os.environ)
