"""The backup and restore of docs/deploying.md, with its own commands."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from releases import WORK
from scratch_stack import scratch_stack

pytestmark = pytest.mark.slow

PAGE = Path(__file__).parents[2] / "docs" / "deploying.md"
PREDICTIONS = "CALL noso.gnn.stream('tree', {topK: 1}) YIELD score"


def test_a_backup_opens_in_another_folder(tmp_path):
    with scratch_stack(tmp_path / ".nosograph") as db:
        for file in ("hp_mini.obo", "phenotype_mini.hpoa", "icd10cm_mini.xml"):
            db.load(file)
        db.add_source("clinic", "visits_mini.csv")
        db.put("leaflet.txt", "Hypothyroidism is treated with thyroxine.")
        for statement in WORK:
            db.rows(statement)
        before = db.contents(), db.column(PREDICTIONS), db.patient("phenotypes", "clinic", "007")
    (backup,) = re.findall(r"^tar .*", PAGE.read_text(), re.MULTILINE)
    subprocess.run(backup, shell=True, check=True, cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)})

    restored = tmp_path / "restored"
    restored.mkdir(mode=0o700)
    subprocess.run(["tar", "-xzf", tmp_path / "backup.tar.gz"], check=True, cwd=restored)
    assert not list(restored.rglob("visits_mini.csv"))
    db.home.sources.rename(restored / "sources")
    db.home.root.rename(tmp_path / "lost")
    with scratch_stack(restored) as db:
        assert (db.contents(), db.column(PREDICTIONS), db.patient("phenotypes", "clinic", "007")) == before
