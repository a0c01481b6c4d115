"""Print pip constraints that hold each dependency in pyproject.toml at the lowest version that it declares."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = [line for lines in project["optional-dependencies"].values() for line in lines]
for requirement in project["dependencies"] + extras:
    if floor := re.match(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)", requirement):
        print(f"{floor[1]}=={floor[2]}")
