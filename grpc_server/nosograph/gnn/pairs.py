"""The linked pairs of the target type: their split, and unlinked pairs to tell them from."""

import numpy as np

from nosograph.errors import NosographError
from nosograph.gnn import splits
from nosograph.gnn.selection import Selected
from nosograph.gnn.splits import TEST, TRAIN, VAL

MIN_LINKS = 10
DRAWS = 20


def pair_keys(ends: np.ndarray, nodes: int) -> np.ndarray:
    """The same number for a link and its reverse."""
    keys: np.ndarray = ends.min(axis=0) * nodes + ends.max(axis=0)
    return keys


def places_in(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Each wanted key's place among the sorted keys, or -1."""
    if not len(keys):
        return np.full(wanted.shape, -1)
    places = np.searchsorted(keys, wanted) % len(keys)
    return np.where(keys[places] == wanted, places, -1)


class Pairs:
    """A pair is held out as one: with its reverse, its repeats, and links of other types between its nodes."""

    def __init__(self, selected: Selected) -> None:
        self._selected, nodes = selected, len(selected)
        (target,) = selected.definition.link_targets
        links = selected.links[target]
        proper = links.ends[0] != links.ends[1]
        self._keys, first, pair_of = np.unique(
            pair_keys(links.ends[:, proper], nodes), return_index=True, return_inverse=True
        )
        self.parts = np.zeros(len(self._keys), dtype=int)
        np.maximum.at(self.parts, pair_of, links.parts[proper])
        # The links to tell from unlinked pairs, and the pair of each.
        self.ends = links.ends[:, proper][:, first]
        if selected.definition.directed:
            self.ends = np.stack(np.divmod(np.unique((links.ends[0] * nodes + links.ends[1])[proper]), nodes))
        self.pair_of = self._pairs_of(self.ends)
        self._links = [(each.ends, self._pairs_of(each.ends)) for each in selected.links.values()]
        self._linked = np.sort(self._keys_of(self.ends))
        spans = list(selected.spans.values())
        self._starts, self._stops = np.array([[each.start, each.stop] for each in spans]).T

    def split(self, random: np.random.Generator) -> None:
        definition = self._selected.definition
        require_enough(self.parts, definition.split)
        splits.complete(self.parts, bool(definition.split), link_shares(len(self.parts)), random)

    def links_without(self, hidden: np.ndarray) -> list[np.ndarray]:
        """Each type's links, less those of the pairs in this mask."""
        kept = np.append(~hidden, True)
        return [ends[:, kept[pairs]] for ends, pairs in self._links]

    def unlinked(
        self, like: np.ndarray, random: np.random.Generator, held_out_too: bool = True
    ) -> np.ndarray:
        """For each of these links, a random pair of the same labels with no link. A dense graph gives fewer."""
        linked = self._linked
        kinds, found = self._selected.kinds[like], []
        for _ in range(DRAWS):
            drawn = random.integers(self._starts[kinds], self._stops[kinds])
            refused = (drawn[0] == drawn[1]) | (places_in(linked, self._keys_of(drawn)) >= 0)
            if not held_out_too:
                doubtful = np.flatnonzero(refused & (drawn[0] != drawn[1]))
                refused[doubtful] = self.parts[self._pairs_of(drawn[:, doubtful])] == TRAIN
            found.append(drawn[:, ~refused])
            kinds = kinds[:, refused]
            if not kinds.size:
                break
        return np.hstack(found)

    def _pairs_of(self, ends: np.ndarray) -> np.ndarray:
        return places_in(self._keys, pair_keys(ends, len(self._selected)))

    def _keys_of(self, ends: np.ndarray) -> np.ndarray:
        nodes = len(self._selected)
        return ends[0] * nodes + ends[1] if self._selected.definition.directed else pair_keys(ends, nodes)


def link_shares(links: int) -> tuple[float, float]:
    """For validation and test. Early stopping needs about a hundred links to go by."""
    return min(0.15, max(0.05, 100 / max(1, links))), 0.1


def require_enough(parts: np.ndarray, split: str | None) -> None:
    if (count := (parts == TRAIN).sum()) < MIN_LINKS:
        raise NosographError(
            f"There are {count} links to train on, and link prediction needs {MIN_LINKS}. Select more"
            + (f", or mark more with 'train' in '{split}'." if split else ".")
        )
    if split and not np.isin(parts, (VAL, TEST)).any():
        raise NosographError(
            f"No relationship of the target has 'val' or 'test' in its property '{split}'. "
            "Mark some, or leave 'split' out."
        )
