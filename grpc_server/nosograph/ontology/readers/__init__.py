"""Reads a terminology file, in any supported format, into a release."""

from nosograph.ontology.readers.formats import read_release
from nosograph.ontology.readers.request import ReadConfig

__all__ = ["ReadConfig", "read_release"]
