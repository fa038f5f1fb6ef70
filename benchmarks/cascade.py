"""noso.cascade through Bolt, beside NDlib with its graph in memory, on BioSNAP's drug-target network."""

import gzip

import networkx as nx
import numpy as np
from ndlib.models.epidemics import IndependentCascadesModel
from ndlib.models.ModelConfig import Configuration

from benchmarks.harness import data, full_stack, report, timed

RUNS = 1000
SEEDS = 10
CALL = (
    "MATCH (n:Item) WHERE n.id IN $seeds WITH collect(n) AS seeds CALL noso.cascade(seeds, $config) "
    "YIELD id, probability, standardError RETURN *"
)


def biosnap() -> nx.Graph:
    with gzip.open(data("graph", "biosnap_chg_miner.tsv.gz"), "rt") as file:
        return nx.parse_edgelist(file, data=False)


def ndlib_sizes(
    network: nx.Graph, seeds: list[str], probability: float, runs: int
) -> tuple[float, list[int]]:
    """The seconds of the runs alone, and the nodes that each reached."""
    model, config = IndependentCascadesModel(network), Configuration()
    config.add_model_initial_configuration("Infected", seeds)
    config.add_edge_set_configuration("threshold", dict.fromkeys(network.edges, probability))
    model.set_initial_status(config)

    def run() -> int:
        model.reset(seeds)
        while (counts := model.iteration(node_status=False)["node_count"])[1]:
            pass
        return counts[2]

    return timed(lambda: [run() for _ in range(runs)])


def main() -> None:
    cases = (
        ("karate club", nx.relabel_nodes(nx.karate_club_graph(), str), 1, 0.2, 10 * RUNS, 10 * RUNS),
        ("BioSNAP", biosnap(), SEEDS, 0.05, RUNS, RUNS // 10),
        ("BioSNAP", biosnap(), SEEDS, 0.3, RUNS, RUNS // 10),
    )
    with full_stack() as db:
        db.rows("CREATE INDEX FOR (n:Item) ON n.id")
        for name, network, count, probability, runs, peer_runs in cases:
            db.clear()
            db.rows(
                "UNWIND $edges AS edge MERGE (a:Item {id: edge[0]}) MERGE (b:Item {id: edge[1]}) "
                "CREATE (a)-[:LINKS]->(b)",
                edges=list(network.edges),
            )
            seeds = sorted(network, key=network.degree, reverse=True)[:count]
            config = {"probability": probability, "direction": "both", "runs": runs}
            timings = [timed(lambda: db.rows(CALL, seeds=seeds, config=config)) for _ in range(7)]  # noqa: B023
            seconds = float(np.median([each for each, _ in timings]))
            peer_seconds, sizes = ndlib_sizes(network, seeds, probability, peer_runs)
            report(
                f"{name}, {network.number_of_edges()} edges, probability {probability}, {runs} runs",
                seconds=seconds,
                ndlib_seconds=peer_seconds * runs / peer_runs,
                ratio=peer_seconds * runs / peer_runs / seconds,
                reached=sum(row["probability"] for row in timings[0][1]),
                ndlib_reached=float(np.mean(sizes)),
                ndlib_standard_error=float(np.std(sizes) / np.sqrt(peer_runs)),
            )


if __name__ == "__main__":
    main()
