"""What the costly stages share: which subjects they see, and how they leave the scores."""

from nosograph.mapping.ranking import Candidate, Ranking

SURE_SCORE = 0.9
SURE_MARGIN = 0.03


def in_doubt(ranking: Ranking) -> dict[int, list[Candidate]]:
    """The ranking's own lists, for the subjects whose best candidate is weak or barely ahead."""
    return {
        subject: found
        for subject, found in ranking.candidates.items()
        if found
        and (
            found[0].score < SURE_SCORE
            or any(found[0].score - each.score < SURE_MARGIN for each in found[1:2])
        )
    }


def settle(candidates: list[Candidate]) -> None:
    """Sorts by the changed scores, and brings them back between 0 and 1 with the leader's margin kept."""
    candidates.sort(key=lambda each: -each.score)
    excess = max(0.0, candidates[0].score - 1)
    for candidate in candidates:
        candidate.score = min(1.0, max(0.0, candidate.score - excess))
