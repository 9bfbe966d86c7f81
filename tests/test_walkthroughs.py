"""Each user's page of the manual, run as it is written."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def follow(tmp_path):
    shutil.copytree(ROOT / "data" / "samples", tmp_path / "data" / "samples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    shells = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}

    def run_page(name):
        page = (ROOT / "docs" / name).read_text("utf-8")
        printed = ""
        for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", page, re.M | re.S):
            command = [*shells[language], code]
            done = subprocess.run(
                command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
            )
            assert done.returncode == 0, code + done.stderr
            printed += done.stdout
        return printed

    return run_page


@pytest.mark.usefixtures("prefect_server")
def test_linguists(follow, tmp_path):
    printed = follow("linguists.md")
    assert re.search(r"社会的桥梁 +桥梁 +literal +0.000 +true", printed)
    assert re.search(r"li +wang +3 +2 +0.400", printed)
    assert pd.read_csv(tmp_path / "rates.csv").value.tolist() == [2024, 2025]
    tasks = json.loads((tmp_path / "tasks.json").read_bytes())
    assert "就业大军" in [task["data"]["phrase"] for task in tasks]


def test_knowledge_graphs(follow, tmp_path):
    follow("knowledge-graphs.md")
    edges = pd.read_csv(tmp_path / "edges.csv", dtype=str).set_index("id")
    assert edges.decision[["002", "005", "006"]].tolist() == ["keep", "drop", "keep"]


@pytest.mark.usefixtures("prefect_server")
def test_lexicographers(follow, tmp_path):
    assert "文化沙漠" in follow("lexicographers.md")
    cards = (tmp_path / "cards.txt").read_text("utf-8")
    assert cards.startswith("#separator:tab\n")
    assert "一（　）卡车\t<b>辆</b> 一座铁路桥梁昨天通车，三辆卡车运走了最后一批钢材。" in cards
