"""The `nosograph` command."""
