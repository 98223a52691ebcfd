"""Tells one `fewest` from another, which the version number does not."""

import hashlib
from pathlib import Path

from fewest.solvers.kernel import _core

PACKAGE = Path(__file__).parents[2]


def digest_build() -> str:
    """The same for the same Python and C++ source, whatever the machine and its compiler."""
    digest = hashlib.sha256(_identify_kernel())
    for module in sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py")):
        if all(name.isidentifier() for name in module.with_suffix("").parts):  # no editor's copy
            digest.update(repr((module.parts, (PACKAGE / module).read_text("utf-8"))).encode())
    return digest.hexdigest()


def _identify_kernel() -> bytes:
    """CMake installs a digest of the kernel's source. Without it, only the same binary matches."""
    binary = Path(_core.__file__)
    of_source = binary.with_name("_core.sha256")
    return (of_source if of_source.exists() else binary).read_bytes()
