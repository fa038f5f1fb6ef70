"""Writes docs/reference.md from the signatures of the procedures in a real Neo4j."""

import tempfile
from pathlib import Path

from scratch_stack import scratch_stack

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
HEAD = """# Reference

Generated from the procedures' signatures by `./run reference`. [Procedures](procedures.md) says which page
explains each.
"""


def reference(db):
    procedures = db.rows(
        "SHOW PROCEDURES YIELD name, mode, description, argumentDescription, returnDescription "
        "WHERE name STARTS WITH 'noso.' RETURN * ORDER BY name"
    )
    return HEAD + "".join(map(_section, procedures))


def _section(procedure):
    arguments = ", ".join(each["name"] for each in procedure["argumentDescription"])
    rows = "".join(
        f"| {role} | `{each['name']}` | {each['type']} | {each['description']} |\n"
        for role, key in (("Takes", "argumentDescription"), ("Yields", "returnDescription"))
        for each in procedure[key]
    )
    return (
        f"\n## {procedure['name']}({arguments})\n\n{procedure['description']} Mode: {procedure['mode']}.\n\n"
        f"| | Name | Type | Meaning |\n|---|---|---|---|\n{rows}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, scratch_stack(Path(folder)) as db:
        PAGE.write_text(reference(db), encoding="utf-8")
