"""GraphRNN (You et al. 2018): one GRU adds nodes in breadth-first order, and another draws each one's links.

Here the first also draws labels, and the second is shown each candidate's degree and the triangles that a link
would close. It then learns in hundreds of steps what takes the paper's model tens of thousands.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from nosograph import progress
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.gnn import splits
from nosograph.gnn.definition import TrainConfig
from nosograph.gnn.likeness import differences, random_like
from nosograph.gnn.selection import Selected
from nosograph.gnn.small_graphs import SmallGraph, example_graphs
from nosograph.gnn.splits import TEST, TRAIN, VAL
from nosograph.learning.loop import best_device, fit_until_best, load_weights, seeded, weights_of
from nosograph.learning.store import StoredModel, Trained

SHARES = (0.1, 0.2)
DIMENSIONS = 64
EDGE_DIMENSIONS = 24
LEARNING_RATE = 0.01
EPOCHS = 6
PATIENCE = 3
STEPS_PER_EPOCH = 25
# A cell is one candidate for one node's links.
CELLS_PER_STEP = 24_000
MAX_WINDOW = 128
DEGREES_TOLD_APART = 6
CLUES = DEGREES_TOLD_APART + 6
GRAPHS_PER_DRAW = 200


@dataclass(frozen=True)
class Layout:
    dimensions: int
    max_nodes: int
    # A node may link to this many of those before it.
    window: int
    # Which labels may be linked. The last label is "no node": it fills the first windows, and ends a graph.
    joinable: list[list[bool]]


class Canvas:
    """Graphs side by side, each behind a window of no nodes."""

    def __init__(self, layout: Layout, graphs: int, nodes: int) -> None:
        self._window, size = layout.window, layout.window + nodes + 1
        self.kinds = np.full((graphs, size), len(layout.joinable) - 1)
        self.adjacency = np.zeros((graphs, size, size), dtype=bool)

    def before(self, place: int) -> slice:
        return slice(place - self._window, place)

    def links(self, place: int) -> np.ndarray:
        """[graphs, window], as a view."""
        return self.adjacency[:, place, self.before(place)]

    def settled_clues(self, place: int) -> np.ndarray:
        """[graphs, window, clues]: each candidate's degree, and its place beside the last node's links."""
        degrees = self.adjacency[:, self.before(place), :place].sum(2)
        last = self.adjacency[:, place - 1, self.before(place)]
        exact = np.minimum(degrees, DEGREES_TOLD_APART - 1)[..., None] == np.arange(DEGREES_TOLD_APART)
        return np.dstack([exact, np.log1p(degrees, dtype="f") / 2, last, last.cumsum(1) > 0])

    def running_clues(self, place: int, candidates: np.ndarray) -> np.ndarray:
        """[graphs, candidates, clues] from the links drawn before each: the last, their number, and triangles."""
        earlier = self.links(place)[:, None, :] & (np.arange(self._window) < candidates[:, None])
        closing = earlier & self.adjacency[:, place - self._window + candidates, self.before(place)]
        previous = earlier[:, np.arange(len(candidates)), candidates - 1]
        return np.dstack([previous, np.log1p(earlier.sum(2), dtype="f"), closing.any(2)])


@dataclass(frozen=True)
class Lesson:
    """One graph in one order. Each is by node, and then by candidate."""

    kinds: np.ndarray
    links: np.ndarray
    candidates: np.ndarray
    clues: np.ndarray

    @classmethod
    def of(cls, graphs: Sequence[SmallGraph], layout: Layout) -> list[Lesson]:
        window, sizes = layout.window, [len(each.kinds) for each in graphs]
        canvas = Canvas(layout, len(graphs), max(sizes))
        for index, (graph, size) in enumerate(zip(graphs, sizes, strict=True)):
            nodes = slice(window, window + size)
            canvas.kinds[index, nodes], canvas.adjacency[index, nodes, nodes] = graph.kinds, graph.adjacency
        rows = [
            (
                canvas.kinds[:, place],
                canvas.links(place),
                canvas.kinds[:, canvas.before(place)],
                np.dstack([canvas.settled_clues(place), canvas.running_clues(place, np.arange(window))]),
            )
            for place in range(window, window + max(sizes) + 1)
        ]
        tables = [np.stack(each, axis=1) for each in zip(*rows, strict=True)]
        return [cls(*(each[index, : size + 1] for each in tables)) for index, size in enumerate(sizes)]


class GraphRnn(nn.Module):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout, labels = layout, len(layout.joinable)
        self.joinable = np.array(layout.joinable)
        self.nodes = nn.GRU(layout.window + labels + 1, layout.dimensions, batch_first=True)
        self.label = nn.Linear(layout.dimensions, labels)
        self.start = nn.Linear(layout.dimensions, EDGE_DIMENSIONS)
        self.clues = nn.Linear(CLUES, EDGE_DIMENSIONS)
        self.pairs = nn.Embedding(labels * labels * layout.window, EDGE_DIMENSIONS)
        self.edges = nn.GRU(EDGE_DIMENSIONS, EDGE_DIMENSIONS, batch_first=True)
        self.link = nn.Linear(EDGE_DIMENSIONS, 1)
        nn.init.normal_(self.pairs.weight, std=0.1)

    def loss(self, lessons: Sequence[Lesson]) -> Tensor:
        """The negative log likelihood of a node with its links."""
        told = [
            self._told(np.roll(each.kinds, 1), np.roll(each.links, 1, axis=0), np.arange(len(each.kinds)))
            for each in lessons
        ]
        padded, _ = self.nodes(nn.utils.rnn.pad_sequence(told, batch_first=True))
        states = padded[np.arange(padded.shape[1]) < np.array([len(each) for each in told])[:, None]]
        kinds, links, candidates, clues = (
            np.concatenate(each) for each in zip(*(vars(lesson).values() for lesson in lessons), strict=True)
        )
        logits, _ = self._link_logits(
            kinds, candidates, np.arange(self.layout.window), clues, self.start(states).tanh()[None]
        )
        possible = self._tensor(self.joinable[kinds[:, None], candidates]).float()
        of_links = binary_cross_entropy_with_logits(
            logits, self._tensor(links).float(), possible, reduction="sum"
        )
        return cross_entropy(self.label(states), self._tensor(kinds)) + of_links / len(kinds)

    @torch.no_grad()
    def draw(self, count: int, random: np.random.Generator) -> list[SmallGraph]:
        window, none = self.layout.window, len(self.joinable) - 1
        canvas, state, growing = Canvas(self.layout, count, self.layout.max_nodes), None, np.ones(count, bool)
        for node in range(self.layout.max_nodes):
            progress.report("Generating nodes", node, self.layout.max_nodes)
            place = window + node
            last = canvas.links(place - 1 if node else place)
            told = self._told(canvas.kinds[:, place - 1], last, np.full(count, node))
            output, state = self.nodes(told[:, None], state)
            logits = self.label(output[:, 0]).cpu().numpy()
            if node:
                # A new node needs one before it that it can be linked to.
                logits[:, :none][
                    ~self.joinable[canvas.kinds[:, canvas.before(place)]].any(1)[:, :none]
                ] = -np.inf
            if node < 2:
                logits[:, none] = -1e9
            kinds = np.where(growing, (logits + random.gumbel(size=logits.shape)).argmax(1), none)
            canvas.kinds[:, place], growing = kinds, kinds != none
            if not growing.any():
                break
            self._draw_links(canvas, place, self.start(output[:, 0]).tanh()[None], random)
        return [
            SmallGraph(kinds[kinds != none], adjacency[np.ix_(kinds != none, kinds != none)])
            for kinds, adjacency in zip(canvas.kinds, canvas.adjacency, strict=True)
        ]

    def _draw_links(self, canvas: Canvas, place: int, state: Tensor, random: np.random.Generator) -> None:
        kinds, candidates = canvas.kinds[:, place], canvas.kinds[:, canvas.before(place)]
        links, settled = canvas.links(place), canvas.settled_clues(place)
        # Logistic noise on a logit makes a draw of its sigmoid.
        margins = np.where(
            self.joinable[kinds[:, None], candidates], random.logistic(size=links.shape), -np.inf
        )
        for one in np.arange(self.layout.window)[:, None]:
            clues = np.dstack([settled[:, one], canvas.running_clues(place, one)])
            logits, state = self._link_logits(kinds, candidates[:, one], one, clues, state)
            margins[:, one] += logits.cpu().numpy()
            links[:, one] = margins[:, one] > 0
        # Graphs are connected, so a node that drew no link takes the one that came closest.
        links[np.arange(len(links)), margins.argmax(1)] = np.isfinite(margins.max(1))
        canvas.adjacency[:, canvas.before(place), place] = links

    def _told(self, kinds: np.ndarray, links: np.ndarray, counts: np.ndarray) -> Tensor:
        """What the node GRU reads: the last node's label and links, and the size so far."""
        columns = [np.eye(len(self.joinable))[kinds], links, 2 * counts / self.layout.max_nodes]
        return self._tensor(np.column_stack(columns)).float()

    def _link_logits(
        self, kinds: np.ndarray, candidates: np.ndarray, places: np.ndarray, clues: np.ndarray, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        pairs = (kinds[:, None] * len(self.joinable) + candidates) * self.layout.window + places
        outputs, state = self.edges(
            (self.clues(self._tensor(clues)) + self.pairs(self._tensor(pairs))).relu(), state
        )
        return 4 * self.link(outputs)[..., 0], state

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.link.weight.device)


def train(context: Context, selected: Selected, config: TrainConfig) -> Trained:
    random = np.random.default_rng(config.seed)
    source, graphs = example_graphs(selected, random)
    parts = np.full(len(graphs), TRAIN)
    splits.complete(parts, False, SHARES, random)
    training, validation, test = (
        [graphs[each] for each in np.flatnonzero(parts == part)] for part in (TRAIN, VAL, TEST)
    )
    layout = _layout(graphs, len(selected.spans), config, random)
    model = seeded(config.seed, lambda: GraphRnn(layout)).to(best_device())
    size = int(np.clip(CELLS_PER_STEP / layout.window / np.mean([len(each.kinds) for each in graphs]), 2, 64))

    def lessons(among: Sequence[SmallGraph], count: int) -> list[Lesson]:
        chosen = np.resize(random.permutation(len(among)), count).tolist()
        return Lesson.of([among[each].breadth_first(random) for each in chosen], layout)

    def losses() -> Iterator[Tensor]:
        for _ in range(STEPS_PER_EPOCH // 5):
            several = lessons(training, 5 * size)
            yield from (model.loss(several[start::5]) for start in range(5))

    checked = lessons(validation, 4 * size)
    optimizer = torch.optim.Adam(model.parameters(), config.learning_rate or LEARNING_RATE, fused=True)
    run = fit_until_best(
        "Training, epoch",
        model,
        optimizer,
        losses,
        lambda: -model.loss(checked).item(),
        config.epochs or EPOCHS,
        config.patience or PATIENCE,
    )
    real = [each.adjacency for each in test]
    made = differences(real, [each.adjacency for each in model.draw(max(len(real), 50), random)])
    chance = differences(real, [random_like(each, random) for each in real])
    metrics = made | {f"random{name[0].upper()}{name[1:]}": value for name, value in chance.items()}
    card = {"encoder": "graphrnn", "examples": source, "layout": asdict(layout), "metrics": {"test": metrics}}
    return Trained(weights_of(model), card | {"split": splits.sizes(parts), **run})


def draw_graphs(stored: StoredModel, count: int, random: np.random.Generator) -> Iterator[SmallGraph]:
    model = seeded(0, lambda: GraphRnn(Layout(**stored.card["layout"])))
    load_weights(model, stored.weights())
    for start in range(0, count, GRAPHS_PER_DRAW):
        yield from model.to(best_device()).draw(min(GRAPHS_PER_DRAW, count - start), random)


def _layout(
    graphs: Sequence[SmallGraph], labels: int, config: TrainConfig, random: np.random.Generator
) -> Layout:
    joinable, window = np.zeros((labels + 1, labels + 1), dtype=bool), 1
    for graph in [*graphs] * (1 + 100 // len(graphs)):
        progress.check()
        ordered = graph.breadth_first(random)
        starts, ends = ordered.adjacency.nonzero()
        joinable[ordered.kinds[starts], ordered.kinds[ends]] = True
        window = max(window, int((ends - starts).max()))
    if window > MAX_WINDOW:
        raise NosographError(
            f"A component is {window} nodes wide in breadth-first order, and GraphRNN takes {MAX_WINDOW}. "
            "Use examples: 'neighbourhoods'."
        )
    largest = max(len(each.kinds) for each in graphs)
    return Layout(config.dimensions or DIMENSIONS, largest, window, joinable.tolist())
