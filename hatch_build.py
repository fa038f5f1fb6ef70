"""Builds what the package holds but the repository does not: the protobuf modules and the plugin."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GeneratedFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        maven = shutil.which("mvn")
        if not maven or not shutil.which("javac"):
            sys.exit("Building Nosograph needs JDK 25 and Maven 3.10. Install both and try again.")

        protos = [str(path.relative_to(root)) for path in sorted(root.glob("proto/nosograph/v1/*.proto"))]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "-Iproto"]
        outputs = ["--python_out=grpc_server", "--pyi_out=grpc_server"]
        subprocess.run([*protoc, *outputs, *protos], cwd=root, check=True)

        options = ["-B", "-q", "-Dmaven.test.skip", f"-Drevision={self.metadata.version}"]
        subprocess.run([maven, *options, "package"], cwd=root / "procedures", check=True)
        shutil.copy(root / "procedures/target/nosograph.jar", root / "grpc_server/nosograph/stack")
