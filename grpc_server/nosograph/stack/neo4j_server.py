"""Fetches and configures a real Neo4j server."""

import os
import re
import secrets
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from nosograph.errors import NosographError
from nosograph.settings import Settings
from nosograph.stack.home import LOOPBACK, Home
from nosograph.stack.maven import fetch_jars

PLUGIN = Path(__file__).with_name("nosograph.jar")
GDS_PREFIX = "gds--"
OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
# Neo4j otherwise shows every user the recent queries of all, with their parameters.
NO_QUERY_HISTORY = {"internal.datacollector.max_recent_query_count": "0"}


@dataclass(frozen=True)
class Series:
    """What differs between 5.26 and the releases that are named for their year."""

    oldest_java: int
    main_class: str
    conf: dict[str, str]

    @classmethod
    def of(cls, version: str) -> Series:
        if version.startswith("5."):
            return cls(17, "org.neo4j.server.CommunityEntryPoint", {})
        silent = {"dbms.fleet_manager.enabled": "false", "server.fleet_discovery.enabled": "false"}
        return cls(21, "org.neo4j.server.Neo4jCommunity", silent)


def install_plugin(neo4j_home: Path) -> Path:
    plugins = neo4j_home / "plugins"
    if not plugins.is_dir():
        raise NosographError(
            f"{neo4j_home} has no plugins folder. Give the folder that Neo4j is installed in."
        )
    # A running server keeps the old file open, so that one is replaced and not written over.
    partial = Path(shutil.copyfile(PLUGIN, plugins / "nosograph.part"))
    return partial.replace(plugins / PLUGIN.name)


def prepare(settings: Settings, say: Callable[[str], None]) -> list[str]:
    """Makes the home folder ready, and returns the command that runs Neo4j."""
    home = Home(settings.home)
    series = Series.of(settings.neo4j_version)
    java = _java(series.oldest_java)
    jars = library(settings, say)
    for folder in ("conf", "plugins", "web"):
        (home.neo4j / folder).mkdir(exist_ok=True)
    # Links, since Neo4j garbles a path in its conf that has letters beyond ASCII.
    for name in ("import", "logs", home.token_file.name):
        if not (home.neo4j / name).exists():
            (home.neo4j / name).symlink_to(Path("..", name), target_is_directory=(home.root / name).is_dir())
    _install_browser(next(jars.glob("neo4j-browser-*.jar")), home.neo4j / "web" / "neo4j-browser.zip")
    install_plugin(home.neo4j)
    _place_gds(settings, jars, say)
    _write_conf(home, settings)
    command = [
        java,
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
        "--enable-native-access=ALL-UNNAMED",
        "-Dfile.encoding=UTF-8",
        "-cp",
        os.pathsep.join([str(home.neo4j / "plugins" / "*"), str(jars / "*")]),
    ]
    if not home.password_file.is_file():
        _set_first_password(home, command)
    return [
        *command,
        f"-Xmx{settings.neo4j_heap}",
        # A load keeps its whole transaction alive, which this collector handles fastest on few cores.
        "-XX:+UseParallelGC",
        f"-Xms{settings.neo4j_heap}",
        "-XX:+ExitOnOutOfMemoryError",
        series.main_class,
        f"--home-dir={home.neo4j}",
        f"--config-dir={home.neo4j / 'conf'}",
        "--console-mode",
    ]


def _install_browser(jar: Path, archive: Path) -> None:
    """Neo4j serves the archive's first folder. From the class path it fails if a path has a space or an accent."""
    if not archive.exists():
        partial = archive.with_name("browser.part")
        with ZipFile(jar) as source, ZipFile(partial, "w") as target:
            for name in sorted(each for each in source.namelist() if each.startswith("browser/")):
                target.writestr(name, source.read(name))
        partial.replace(archive)


def _java(oldest: int) -> str:
    java_home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=java_home and str(Path(java_home, "bin"))) or shutil.which("java")
    banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr if java else ""
    version = re.search(r'version "(\d+)', banner)
    if not java or not version or int(version[1]) < oldest:
        found = f"{java} is too old" if version else "no Java was found"
        raise NosographError(
            f"Neo4j needs Java {oldest} or newer, and {found}. "
            "Install a JDK, and put it on PATH or in JAVA_HOME."
        )
    return java


def library(settings: Settings, say: Callable[[str], None]) -> Path:
    """The folder of Neo4j's jars."""
    folder = Home(settings.home).neo4j / f"lib-{settings.neo4j_version}"
    if not folder.is_dir():
        say(f"Fetching Neo4j {settings.neo4j_version}, once")
        folder.parent.mkdir(parents=True, exist_ok=True)
        _fetch(settings.neo4j_version, folder)
    return folder


def gds_jars(home: Home) -> list[Path]:
    return list((home.neo4j / "plugins").glob(f"{GDS_PREFIX}*.jar"))


def _place_gds(settings: Settings, jars: Path, say: Callable[[str], None]) -> None:
    """Graph Data Science is resolved together with Neo4j, and what it adds goes among the plugins."""
    home = Home(settings.home)
    for jar in gds_jars(home):
        jar.unlink()
    if not settings.gds:
        return
    if not settings.neo4j_version.startswith("5.26."):
        raise NosographError(
            "The GDS plugin needs Neo4j 5.26. Unset NOSOGRAPH_NEO4J_VERSION, or start without it."
        )
    both = jars.with_name(f"{jars.name}-gds")
    if not both.is_dir():
        say("Fetching Graph Data Science, once")
        _fetch(settings.neo4j_version, both, "-Pgds")
    for jar in both.iterdir():
        if not (jars / jar.name).exists():
            shutil.copyfile(jar, home.neo4j / "plugins" / f"{GDS_PREFIX}{jar.name}")


def _fetch(version: str, library: Path, *options: str) -> None:
    pom = Path(__file__).with_name("neo4j-pom.xml")
    fetch_jars("Neo4j", pom, library, f"-Dneo4j.version={version}", *options)


def _write_conf(home: Home, settings: Settings) -> None:
    conf = {
        "server.default_listen_address": LOOPBACK,
        "server.default_advertised_address": LOOPBACK,
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": f":{settings.bolt_port}",
        "server.bolt.advertised_address": f":{settings.bolt_port}",
        "server.http.enabled": "true",
        "server.http.listen_address": f":{settings.http_port}",
        "server.http.advertised_address": f":{settings.http_port}",
        "server.directories.import": "import",
        "server.memory.pagecache.size": "512m",
        "db.tx_log.preallocate": "false",
        "dbms.security.auth_enabled": "true",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.bolt.telemetry.enabled": "false",
        # Else a stop waits ten seconds for nothing.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
        **Series.of(settings.neo4j_version).conf,
        **NO_QUERY_HISTORY,
        **({"dbms.security.procedures.unrestricted": "gds.*"} if settings.gds else {}),
        "dbms.nosograph.server": f"{LOOPBACK}:{settings.server_port}",
        "dbms.nosograph.token_file": home.token_file.name,
    }
    extra = home.root / "neo4j.conf"
    own = extra.read_text().splitlines() if extra.is_file() else []
    overridden = {line.partition("=")[0].strip() for line in own}
    lines = [f"{key}={value}" for key, value in conf.items() if key not in overridden]
    header = "# Written at each start. Put your own settings into neo4j.conf in NOSOGRAPH_HOME."
    (home.neo4j / "conf" / "neo4j.conf").write_text("\n".join([header, *lines, *own, ""]))


def _set_first_password(home: Home, java: list[str]) -> None:
    if (home.neo4j / "data" / "databases").exists():
        raise NosographError(f"{home.password_file} is missing. Write the neo4j user's password into it.")
    partial = home.password_file.with_suffix(".part")
    partial.touch(mode=0o600)
    partial.write_text(secrets.token_hex(16))
    # Java reads the argument from the file, so that the password shows in no process list.
    admin = ["org.neo4j.server.startup.Neo4jAdminCommand", "dbms", "set-initial-password"]
    arguments = home.run / "password.args"
    arguments.touch(mode=0o600)
    arguments.write_text(" ".join([*admin, partial.read_text()]))
    environment = {**os.environ, "NEO4J_HOME": str(home.neo4j), "NEO4J_CONF": str(home.neo4j / "conf")}
    done = subprocess.run([*java, f"@{arguments}"], env=environment, capture_output=True, text=True)
    arguments.unlink()
    if done.returncode:
        raise NosographError(f"Neo4j refused its first password: {' '.join(done.stderr.splitlines()[:3])}")
    partial.replace(home.password_file)
