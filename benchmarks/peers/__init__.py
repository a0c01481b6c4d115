"""The peers, each in an environment of its own, with its telemetry off."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PEERS = {"skore": ["skore"], "evidently": ["evidently", "pandas<3"]}
"""What to install for each. evidently does not import beside the newest pandas."""
NO_TELEMETRY = ("DO_NOT_TRACK=1", "EVIDENTLY_DISABLE_TELEMETRY=1", "MPLBACKEND=Agg")


@dataclass(frozen=True)
class Peer:
    name: str
    python: Path

    @classmethod
    def installed(cls, name, folder):
        python = (folder / name / "bin" / "python").absolute()
        if not python.exists():
            subprocess.run([sys.executable, "-m", "venv", folder / name], check=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[name]], check=True)
        return cls(name, python)

    @property
    def title(self):
        ask = f"from importlib.metadata import version; print(version({self.name!r}))"
        return f"{self.name} {subprocess.check_output([self.python, '-c', ask], text=True).strip()}"

    def command(self, path, target, out):
        return ["env", *NO_TELEMETRY, self.python, Path(__file__).with_name(f"with_{self.name}.py"), path, target, out]
