"""Users' labels, types and property names, in Cypher."""

import re

from nosograph.errors import NosographError


def quoted(name: str) -> str:
    # Cypher reads escapes even between backticks, so a name with a backslash cannot be quoted.
    if re.search(r"[\\\x00-\x1f]", name):
        raise NosographError(f"The name {name!r} has a backslash or a control character. Rename it.")
    return f"`{name.replace('`', '``')}`"
