"""The errors that users see."""


class NosographError(Exception):
    """A failure whose message names its cause and the remedy, and is shown as it is."""
