"""ruff on all code, and mypy on the source."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run(*arguments: str | Path, **environment: str) -> int:
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(command, cwd=ROOT, env={**os.environ, **environment}).returncode


def main() -> int:
    failed = run("ruff", "check") | run("ruff", "format", "--check", "--quiet")
    # mypy names a package after its folder, and a checkout can have any name.
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "luanti_obj")
        package.mkdir()
        for name in ("__init__.py", "cli", "core", "operators"):
            (package / name).symlink_to(ROOT / name)
        return failed | run("mypy", package, MYPYPATH=folder)


if __name__ == "__main__":
    sys.exit(main())
