import random

from nosograph.disk_cache import DiskCache

VALUES = {b"key %d" % n: random.Random(n).randbytes(700) for n in range(40)}


def test_damage_anywhere_loses_values_but_changes_none(tmp_path):
    file = tmp_path / "cache.sqlite"
    cache = DiskCache(file)
    cache.put(VALUES)
    assert cache.get(list(VALUES)) == VALUES
    sound, chance = file.read_bytes(), random.Random(0)
    for at in [*range(0, 110, 3), *range(3950, 4096, 5), *chance.sample(range(len(sound)), 60)]:
        file.write_bytes(sound[:at] + chance.choice([b"", chance.randbytes(4) + sound[at + 4 :]]))
        assert cache.get(list(VALUES)).items() <= VALUES.items()
        cache.put({b"new": b"value"})
