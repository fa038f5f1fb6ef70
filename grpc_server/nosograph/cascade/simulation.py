"""Independent cascades (Kempe et al. 2003), many runs at a time."""

from dataclasses import dataclass

import numpy as np

from nosograph import progress

# Runs times nodes, and runs times the edges that may fire: these bound a batch's memory.
CELLS_PER_BATCH = 1 << 21
FIRINGS_PER_BATCH = 1 << 21


@dataclass(frozen=True)
class Network:
    """Edges in the order of their sources. The seeds are the first nodes."""

    nodes: int
    seeds: int
    sources: np.ndarray
    targets: np.ndarray
    chances: np.ndarray


@dataclass(frozen=True)
class Spread:
    # By node, the share of runs that reached it, and the mean step at which they did.
    probabilities: np.ndarray
    steps: np.ndarray
    # By edge, the share of runs in which it activated its target. Edges that do so together split the run.
    shares: np.ndarray


def simulate(network: Network, runs: int, max_steps: int | None, seed: int) -> Spread:
    random = np.random.default_rng(seed)
    nodes, edges = network.nodes, len(network.targets)
    degrees = np.bincount(network.sources, minlength=nodes)
    edge_ends = degrees.cumsum()
    highest = float(network.chances.max(initial=0))
    is_uniform = bool((network.chances == highest).all())
    reached, steps, shares = np.zeros(nodes), np.zeros(nodes), np.zeros(edges)
    size = max(1, min(CELLS_PER_BATCH // nodes, int(FIRINGS_PER_BATCH / (1 + highest * edges))))
    for done in range(0, runs if highest else 0, size):
        count = min(size, runs - done)
        # Each run has a row of cells, which count the edges that activated each node.
        hits = np.zeros(count * nodes, dtype=np.int32)
        frontier = (nodes * np.arange(count)[:, None] + np.arange(network.seeds)).ravel()
        hits[frontier] = 1
        active, step = frontier % nodes, 0
        while len(frontier) and step != max_steps:
            progress.report("Simulating cascades", done, runs)
            step += 1
            # The frontier's edges, laid end to end, are one row of trials.
            trial_ends = degrees[active].cumsum()
            trials = _successes(int(trial_ends[-1]), highest, random)
            owners = _owners(trial_ends, trials)
            fired = trials + (edge_ends[active] - trial_ends)[owners]
            cells = (frontier - active)[owners] + network.targets[fired]
            fresh = hits[cells] == 0
            if not is_uniform:
                fresh &= highest * random.random(len(fired)) < network.chances[fired]
            fired, cells = fired[fresh], cells[fresh]
            np.add.at(hits, cells, np.int32(1))
            np.add.at(shares, fired, 1 / hits[cells])
            cells = np.sort(cells.astype(np.int32))
            frontier = cells[np.diff(cells, prepend=-1) > 0]
            active = frontier % nodes
            np.add.at(reached, active, 1.0)
            np.add.at(steps, active, float(step))
    reached[: network.seeds] = runs
    return Spread(reached / runs, steps / np.maximum(reached, 1), shares / runs)


def _successes(trials: int, chance: float, random: np.random.Generator) -> np.ndarray:
    """The positions that succeed. Drawing the gaps between them makes a failure cost nothing."""
    if chance == 1:
        return np.arange(trials)
    found, last = [np.empty(0, dtype=np.int64)], -1
    while last < trials - 1:
        draws = random.standard_exponential(int(1.02 * chance * (trials - last)) + 16)
        gaps = np.minimum(draws / -np.log1p(-chance), trials).astype(np.int64) + 1
        found.append(last + gaps.cumsum())
        last = int(found[-1][-1])
    positions = np.concatenate(found)
    return positions[: np.searchsorted(positions, trials)]


def _owners(ends: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The span that each position lies in. Both are sorted, so the shorter is looked up in the longer."""
    if len(positions) < len(ends):
        return np.searchsorted(ends, positions, side="right")
    return np.repeat(np.arange(len(ends)), np.diff(np.searchsorted(positions, ends), prepend=0))
