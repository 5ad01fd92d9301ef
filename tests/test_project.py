"""What must hold of the project as a whole."""

import ast
import re
import subprocess
import sys

import pytest

from tests.generated import ROOT, files

PACKAGE = ROOT / "workers" / "artjury"
ABOVE = {"cli", "web", "jury", "stages"}
MAY_NOT_IMPORT = {
    "runtime": {*ABOVE, "aeki", "aansps", "lvlm", "storage", "vision"},
    "aeki": {*ABOVE, "runtime", "aansps", "lvlm", "storage"},
    "aansps": {*ABOVE, "runtime", "aeki", "lvlm", "storage"},
    "lvlm": ABOVE,
    "storage": ABOVE,
    "stages": {"cli", "web", "jury"},
}


def imports_in(folder):
    trees = (ast.parse(path.read_text()) for path in folder.rglob("*.py"))
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize(("package", "forbidden"), MAY_NOT_IMPORT.items(), ids=MAY_NOT_IMPORT)
def test_imports_point_one_way(package, forbidden):
    ours = {n.split(".")[1] for n in imports_in(PACKAGE / package) if n.startswith("artjury.")}
    assert ours
    assert not ours & forbidden


def test_the_contracts_need_only_pydantic():
    needed = {name.split(".")[0] for name in imports_in(ROOT / "contracts")}
    assert needed - sys.stdlib_module_names == {"artjury_contracts", "pydantic", "pydantic_core"}


def test_help_and_the_stages_without_a_model_do_not_import_torch():
    script = """
import sys, artjury.stages.pipeline
from artjury.cli.main import app
for command in ("", "evaluate", "serve", "worker", "train aansps", "study", "dead-letters"):
    app.help_print(command.split())
sys.exit("torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "--lvlm" in done.stdout


def test_generated_files_are_current():
    stale = [name for name, text in files().items() if (ROOT / name).read_text() != text]
    assert not stale, "run `make schemas`"


def test_the_docs_link_to_files_that_exist():
    broken = [
        (page.name, link)
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
        if not (page.parent / link).exists()
    ]
    assert not broken
