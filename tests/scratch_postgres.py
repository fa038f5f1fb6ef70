"""A throwaway PostgreSQL on loopback, shared by the integration tests and the benchmarks."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from scratch_stack import free_ports


def postgres_programs():
    """The folder with initdb, or None."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@contextmanager
def scratch_postgres():
    """Gives its URL."""
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    port, password = free_ports()["server_port"], secrets.token_hex(8)
    with tempfile.TemporaryDirectory(prefix="postgres") as folder:

        def run(program, *arguments):
            command = [postgres_programs() / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "clerk", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k '' -c fsync=off -c wal_level=minimal -c max_wal_senders=0"
        run("pg_ctl", "start", "-l", "log", "-o", options)
        try:
            yield f"postgresql://clerk:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
