"""This project as others install it, without a download."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

TOP = Path(__file__).parents[2]
_SHIPPED = ("memory_hygiene", "flows", "tasks", "expectations", "pyproject.toml", "requirements.lock", "README.md")


def copy(folder):
    """A repository with the files as they are on disk, committed or not."""
    folder.mkdir()
    for name in (*_SHIPPED, "LICENSE", ".pre-commit-hooks.yaml", "action.yml"):
        if (TOP / name).is_dir():
            shutil.copytree(TOP / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(TOP / name, folder)
    for command in ("init -q", "add -A", "commit -qm Release", "tag v1"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
    return folder


def environment(folder):
    """pip builds and installs the package alone. Its dependencies are this environment's, lent through PYTHONPATH."""
    folder.mkdir()
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if each.name.partition("-")[0] not in ("memory_hygiene", "pip", "uv") and "__editable__" not in each.name:
            (folder / each.name).symlink_to(each)
    own = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "PYTHON", "PRE_COMMIT"))}
    return own | {
        "PYTHONPATH": str(folder),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_NO_DEPS": "1",
        "PIP_COMPILE": "0",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one backwards
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
    }
