"""Measurements through Bolt, beside peers. Run one with `./run benchmark NAME`."""

import sys
from pathlib import Path

# The tests have the throwaway stack.
sys.path.append(str(Path(__file__).parents[1] / "tests"))
