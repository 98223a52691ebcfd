"""Other ways to build: the packages that users install, and the kernel under sanitizers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]
ROOT = Path(__file__).parent.parent


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def environment_with(folder, *requirements):
    output_of(sys.executable, "-m", "venv", folder / "env")
    output_of(folder / "env/bin/pip", "install", *requirements)
    return folder / "env/bin"


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_an_installed_package_works_outside_the_checkout(source, tmp_path):
    if source == "git":
        requirement = f"git+{ROOT.as_uri()}"
    else:
        builder = environment_with(tmp_path / "builder", "build") / "python"
        output_of(builder, "-m", "build", f"--{source}", "-o", tmp_path / "dist", ROOT)
        (requirement,) = (tmp_path / "dist").iterdir()
    fewest = environment_with(tmp_path, requirement) / "fewest"
    assert "5 guesses" in output_of(fewest, "solve", "tower", cwd=tmp_path)


@pytest.mark.parametrize(
    ("sanitizers", "runtime"), [("address,undefined", "asan"), ("thread", "tsan")]
)
def test_the_kernel_under_sanitizers(sanitizers, runtime, tmp_path):
    libraries = [
        output_of("c++", f"-print-file-name=lib{name}.so").strip() for name in (runtime, "stdc++")
    ]
    if not Path(libraries[0]).is_absolute():
        pytest.skip(f"the compiler has no lib{runtime}")
    setting = f"--config-settings=cmake.define.FEWEST_SANITIZE={sanitizers}"
    python = environment_with(tmp_path, setting, f"{ROOT}[test]") / "python"
    variables = {
        "LD_PRELOAD": " ".join(libraries),
        "ASAN_OPTIONS": "detect_leaks=0",  # Python keeps memory until it exits
        "TSAN_OPTIONS": "halt_on_error=1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    # Older ThreadSanitizers cannot start in the address space that newer kernels randomise.
    fixed_addresses = ["setarch", "-R"] if runtime == "tsan" else []
    command = ["env", *(f"{name}={value}" for name, value in variables.items()), python]
    tests = ["-m", "pytest", "-q", "--capture=sys", "tests/test_kernel.py"]
    assert " passed" in output_of(*fixed_addresses, *command, *tests, cwd=ROOT, env=os.environ)
