"""The command's verbs. Each imports what it needs, so that --help is quick."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nosograph.errors import NosographError

if TYPE_CHECKING:
    from nosograph.stack.stack import Stack


class Verbs(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NosographError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if not error.filename:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}.") from None


def _stack() -> Stack:
    from nosograph.settings import load_settings
    from nosograph.stack.stack import Stack

    return Stack(load_settings())


def _say(line: str) -> None:
    click.echo(line, err=True)


@click.group(cls=Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nosograph")
def main() -> None:
    """Neo4j procedures for clinical knowledge graphs.

    State lives in NOSOGRAPH_HOME (default: ~/.nosograph).
    """


@main.command()
@click.option("--gds", is_flag=True, help="Add the open Graph Data Science plugin.")
def up(gds: bool) -> None:
    """Start the model server and Neo4j, and wait until both answer."""
    from nosograph.cli.output import show_addresses

    if gds:
        os.environ["NOSOGRAPH_GDS"] = "true"
    stack = _stack()
    stack.up(_say)
    show_addresses(stack.status())


@main.command()
def down() -> None:
    """Stop both. The graph stays."""
    _stack().down()
    _say("Stopped.")


@main.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(as_json: bool) -> None:
    """Show what runs, and where. Exits with 3 unless both answer."""
    from nosograph.cli.output import show_addresses

    facts = _stack().status()
    if as_json:
        click.echo(json.dumps(facts))
    else:
        show_addresses(facts)
    sys.exit(0 if facts["neo4j_running"] and facts["server_running"] else 3)


@main.command()
def fetch() -> None:
    """Download Neo4j and the models now, for a machine without a network."""
    _stack().fetch(_say)


@main.command()
@click.option("--host", default="127.0.0.1", help="The address to listen on. Any but loopback needs TLS.")
@click.option("--tls-certificate", type=click.Path(path_type=Path), help="The server's certificate, as PEM.")
@click.option("--tls-key", type=click.Path(path_type=Path), help="Its private key, as PEM.")
def serve(host: str, tls_certificate: Path | None, tls_key: Path | None) -> None:
    """Run the model server alone, in the foreground."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    # Otherwise torch's threads spin while they wait, and training crawls once anything else wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from nosograph.rpc.listener import Listener
    from nosograph.rpc.server import serve
    from nosograph.settings import load_settings
    from nosograph.stack.home import Home
    from nosograph.stack.process import require_free

    settings = load_settings()
    listener = Listener(host, settings.server_port, tls_certificate, tls_key)
    Home(settings.home).create()
    require_free(settings.model_dump(include={"server_port", "metrics_port"}, exclude_none=True))
    serve(settings, listener)


@main.group()
def plugin() -> None:
    """Use the plugin with a Neo4j of your own."""


@plugin.command()
@click.argument("neo4j_home", type=click.Path(path_type=Path))
def install(neo4j_home: Path) -> None:
    """Copy the plugin into NEO4J_HOME, and print the settings to add."""
    from nosograph.stack.neo4j_server import NO_QUERY_HISTORY, install_plugin

    click.echo(f"Installed {install_plugin(neo4j_home)}. Add to neo4j.conf, and restart Neo4j:\n")
    stack = _stack()
    stack.home.create()
    own = {
        "dbms.nosograph.server": stack.status()["server"],
        "dbms.nosograph.token_file": stack.home.token_file,
    }
    for key, value in (own | NO_QUERY_HISTORY).items():
        click.echo(f"  {key}={value}")
    click.echo("\nIf Neo4j runs as another user, name a copy of the token file that only this user can read.")
    click.echo("Then run the model server with `nosograph serve`.")


@main.command()
@click.option("--patient", help="Show only the reads of the patient with this id.")
def audit(patient: str | None) -> None:
    """Show who read patients, from which source and when, as one JSON object a line."""
    from nosograph.patients.audit import Audit

    for read in Audit(_stack().home.root).reads(patient):
        click.echo(json.dumps(read))


@main.command()
def demo() -> None:
    """Load HPO and ICD-10-CM, map one to the other, diagnose invented patients, and leave the stack up."""
    from nosograph.cli.demo import run_demo

    run_demo(_stack(), _say)


@main.command()
@click.argument("statement")
@click.option("--format", "layout", type=click.Choice(["table", "csv", "json", "text"]), default="table")
@click.option("-P", "--param", "parameters", multiple=True, metavar="NAME=VALUE", help="JSON, or else text.")
def cypher(statement: str, layout: str, parameters: tuple[str, ...]) -> None:
    """Run a STATEMENT, a script file, or standard input (-). Stops at the first failure."""
    from nosograph.cli.cypher import Client, parse_parameters, split_statements
    from nosograph.cli.output import show_result

    if statement == "-":
        statement = sys.stdin.read()
    elif os.path.isfile(statement) or (statement.endswith(".cypher") and "\n" not in statement):
        statement = Path(statement).read_text(encoding="utf-8-sig", errors="replace")
    values = parse_parameters(parameters)
    with _stack().driver() as driver:
        for each in split_statements(statement):
            show_result(Client(driver).run(each, values), layout)
