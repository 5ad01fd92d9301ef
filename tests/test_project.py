"""What must hold of the project as a whole."""

import ast
import re
import subprocess
import sys

from tests.generated import ROOT, files

PACKAGE = ROOT / "workers" / "artjury"


def imports_in(folder):
    trees = (ast.parse(path.read_text()) for path in folder.rglob("*.py"))
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_private_torch_calls_are_in_one_module():
    private = re.compile(r"\btorch(\.\w+)*\._[a-zA-Z]")
    callers = [path.name for path in PACKAGE.rglob("*.py") if private.search(path.read_text())]
    assert callers == ["onednn.py"]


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
