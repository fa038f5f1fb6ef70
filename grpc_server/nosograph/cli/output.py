"""Prints results."""

import csv
import json
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from nosograph.spreadsheet import as_text

if TYPE_CHECKING:
    from nosograph.cli.cypher import Result


def show_result(result: Result, layout: str = "table") -> None:
    if layout == "json":
        click.echo(_json(result.rows))
    elif layout == "text":
        for row in result.rows:
            click.echo("\t".join(map(_cell, row.values())).removesuffix("\n"))
    elif layout == "csv" and result.columns:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(as_text, result.columns))
        for row in result.rows:
            writer.writerow(
                as_text(value) if isinstance(value, str) else _cell(value) for value in row.values()
            )
    elif result.columns:
        table = Table(box=box.SIMPLE_HEAD)
        for column in result.columns:
            table.add_column(Text(column), overflow="fold")
        for row in result.rows:
            table.add_row(*(Text(_cell(value)) for value in row.values()))
        Console(width=None if sys.stdout.isatty() else 200).print(table)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _cell(value: object) -> str:
    if value is None:
        return ""
    return _json(value) if isinstance(value, bool | list | tuple | dict) else str(value)


def show_addresses(status: Mapping[str, str | bool]) -> None:
    def state(key: str) -> str:
        return "" if status[key] else " (not running)"

    click.echo(f"Neo4j Browser  {status['http']}/browser/{state('neo4j_running')}")
    click.echo(f"Bolt           {status['bolt']}")
    click.echo(f"Log in as      {status['user']}, with the password in {status['password_file']}")
    click.echo(f"Model server   {status['server']}{state('server_running')}")
    click.echo(f"Import folder  {status['home']}/import")
