import pytest
from neo4j.exceptions import ClientError


def test_a_vector_does_not_depend_on_its_neighbours(db):
    rows = db.rows("CALL noso.embed(['Neck pain', '', 'Knee pain', 'Ménière 😀'])")
    assert [(row["index"], len(row["embedding"])) for row in rows] == [(index, 384) for index in range(4)]
    assert sum(value**2 for value in rows[0]["embedding"]) == pytest.approx(1)
    assert db.one("CALL noso.embed(['Knee pain'])")["embedding"] == pytest.approx(
        rows[2]["embedding"], abs=1e-6
    )
    assert db.rows("CALL noso.embed([])") == []


def test_texts_are_not_cached(db):
    embedded = db.info()["textsEmbedded"]
    db.rows("CALL noso.embed(['A line from a note'])")
    assert db.info()["textsEmbedded"] == embedded


@pytest.mark.parametrize(
    ("argument", "message"), [("['a', null]", r"texts\[1\] is null"), ("null", "'texts' is null")]
)
def test_a_null_is_named(db, argument, message):
    with pytest.raises(ClientError, match=message):
        db.rows(f"CALL noso.embed({argument})")
