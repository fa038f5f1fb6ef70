"""Fetches jars with the user's own Maven, and so through their mirrors."""

import shutil
import subprocess
from pathlib import Path

from nosograph.errors import NosographError

_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies"


def fetch_jars(what: str, pom: Path, folder: Path, *options: str) -> None:
    """Makes `folder`, with all that the POM depends on, or else leaves none."""
    maven = shutil.which("mvn")
    if not maven:
        raise NosographError(f"Maven is needed to fetch {what}, and `mvn` is not on PATH. Install Maven.")
    log, partial = folder.with_name("maven.log"), folder.with_name("lib.part")
    shutil.rmtree(partial, ignore_errors=True)
    # Maven writes beside the POM, and the package's folder may be read-only.
    copy = shutil.copyfile(pom, folder.with_name("pom.xml"))
    command = [maven, "-B", "-f", str(copy), _GOAL, f"-DoutputDirectory={partial}", *options]
    with log.open("wb") as output:
        if subprocess.run(command, stdout=output, stderr=output).returncode:
            raise NosographError(f"Maven could not fetch {what}. Check the network, and see {log}.")
    partial.rename(folder)
