import io
from dataclasses import dataclass
from pathlib import Path

import pytest

from nosograph.files import LocalFile
from nosograph.ontology.readers import ReadConfig, read_release
from nosograph.ontology.release import prefix_of


@dataclass(frozen=True)
class StreamedFile(LocalFile):
    """Has no descriptor, like the files that the plugin sends."""

    def open(self):
        return io.BufferedReader(io.BytesIO(self.path.read_bytes()))


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).parents[2] / "fixtures"


@pytest.fixture(scope="session")
def read():
    """Reads a path into a release. `stored` has the id and name of each concept in the graph."""

    def read(path, stored=None, **config):
        def of_ontology(ontology):
            return {key: name for key, name in (stored or {}).items() if prefix_of(key) == ontology}

        return read_release(StreamedFile(Path(path)), ReadConfig.parse(config), of_ontology)

    return read


@pytest.fixture
def write(tmp_path):
    def write(content, name="input"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def by_id():
    return lambda release: {concept.id: concept for concept in release.concepts}


@pytest.fixture(scope="session")
def edges():
    return lambda release: {link[:3] for link in release.links}
