"""Installs outside the checkout and runs the demo: from wheels with no network, and from a git URL.

It needs Linux with `unshare` and `ip`, and 15 GB in the temporary folder. The git URL has what is committed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import peak_gigabytes, report, timed
from neo4j_browser import SAVED, neo4j_browser
from nosograph.cli.demo import TO_PASTE
from nosograph.settings import Settings
from nosograph.stack.stack import Stack
from scratch_stack import free_ports

ROOT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")
# Runs in a network namespace that has loopback and nothing else.
AIR_GAPPED = """
ip link set lo up
trap 'nosograph down' EXIT
nosograph demo
nosograph cypher "CALL noso.map.stream('ICD10CM', 'HP', {ids: ['R35.0'], stages: ['llm']})"
"""


class Site:
    """An environment and a home folder that know nothing of the checkout."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        self.environment |= {f"NOSOGRAPH_{name.upper()}": str(port) for name, port in free_ports().items()}
        self.environment |= {
            "PATH": f"{folder / 'venv' / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "VIRTUAL_ENV": str(folder / "venv"),
            "NOSOGRAPH_HOME": str(folder / "home"),
        }
        self.run(sys.executable, "-m", "venv", "venv")

    def run(self, *command: str | Path, **variables: str) -> str:
        environment = self.environment | variables
        return subprocess.check_output(command, cwd=self.folder, env=environment, text=True)


def from_wheels(site: Site) -> None:
    site.run("pip", "wheel", "--quiet", "--wheel-dir", "wheels", f"{ROOT}[demo]")
    site.run(UV, "pip", "install", "--quiet", "--no-index", "--find-links", "wheels", "nosograph[demo]")
    # Fetched into one place and run from another, as on a second machine.
    bundle = site.folder / "bundle"
    site.run("nosograph", "fetch", NOSOGRAPH_HOME=str(bundle), HF_HOME=str(bundle / "huggingface"))
    home = bundle.rename(site.folder / "home")
    offline = {"HF_HOME": str(home / "huggingface"), "HF_HUB_OFFLINE": "1"}
    output = site.run("unshare", "--map-root-user", "--net", "sh", "-ec", AIR_GAPPED, **offline)
    report("from wheels, with no network", demo="Marfan" in output, language_model="+llm" in output)


def from_git(site: Site, screenshot: Path | None) -> None:
    site.run(UV, "pip", "install", "--quiet", f"nosograph[demo] @ git+{ROOT.as_uri()}")
    try:
        first, output = timed(lambda: site.run("nosograph", "demo"))
        print(output)
        server = Stack(Settings(home=site.folder / "home")).server.process()
        assert server
        peak = peak_gigabytes(server)
        again, _ = timed(lambda: site.run("nosograph", "demo"))
        report("from a git URL", demo_seconds=first, again=again, server_peak_gb=peak)
        with neo4j_browser(json.loads(site.run("nosograph", "status", "--json"))) as browser:
            for query in TO_PASTE:
                browser.run(query)
            if screenshot:
                browser.screenshot((SAVED / "patient.cypher").read_text(), screenshot)
    finally:
        site.run("nosograph", "down")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["wheels", "git"])
    parser.add_argument(
        "--screenshot", type=Path, help="where to save a picture of a demo patient in Browser"
    )
    options = parser.parse_args()
    if options.only != "git":
        with tempfile.TemporaryDirectory() as folder:
            from_wheels(Site(Path(folder)))
    if options.only != "wheels":
        with tempfile.TemporaryDirectory() as folder:
            from_git(Site(Path(folder)), options.screenshot)


if __name__ == "__main__":
    main()
