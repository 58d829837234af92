"""What docs/architecture.md promises of the source."""

import ast
import graphlib
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "verifier"
TREES = {path: ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")}


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def type_names(tree):
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            name = ast.unparse(getattr(node, "target", None) or node.targets[0])
            if name.isalpha() and name[0].isupper() and not name.isupper():
                yield name


def test_each_file_and_type_has_a_name_of_its_own():
    assert repeated(path.name for path in TREES) == ["__init__.py"]
    assert repeated(name for tree in TREES.values() for name in type_names(tree)) == []


def test_the_core_has_no_circle_of_imports():
    graph = {
        f"verifier.{path.parent.name}.{path.stem}": {
            name
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom)
            for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        }
        for path, tree in TREES.items()
        if path.parent.name in ("notation", "meaning", "solving", "deciding")
    }
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("verifier.meaning.resolver") < order.index("verifier.solving.model")


def test_plain_arithmetic_does_not_load_sympy():
    code = r"""import sys; from verifier import check_text
assert check_text(r'$\sum_{k=1}^3 k^2 = 14 > \sqrt2$').summary['exact'] == 2
assert 'sympy' not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=PACKAGE.parent)


@pytest.mark.parametrize(
    ("file", "table", "record", "arguments", "output"),
    [
        (
            "exact/elementary.py",
            "_RECORDS = [",
            'Function("cube", lambda a: a * a * a, lambda S, a: a**3, "cube", ball=None),',
            ["--let", "Y ~ {1, 2}", "E[cube(a Y)]"],
            "E[cube(a Y)] = 9*a^3/2",
        ),
        (
            "exact/named_laws.py",
            "FAMILIES = (",
            'LawFamily(spellings="Die", parameters=("sides",), is_discrete=True, conventions=(), '
            "needs=lambda n: [], ends=lambda n: (1, n), density_at=lambda k, n: 1 / n, "
            "cdf_at=lambda k, n: k / n),",
            ["--let", "Y ~ Die(sides=5)", "Var(Y)"],
            "Var(Y) = 2",
        ),
        (
            "solving/queries.py",
            "QUERIES = (",
            '_query("atoms", _ONE, lambda y: Fraction(len(y.observed.law))),',
            ["--let", "Y ~ {-1, 0, 1, 2}", "atoms(Y^2 given Y < 2)"],
            "atoms(Y^2 given Y < 2) = 2",
        ),
    ],
)
def test_one_record_adds_a_function_a_law_or_a_query(
    tmp_path, file, table, record, arguments, output
):
    path = shutil.copytree(PACKAGE, tmp_path / "verifier") / file
    path.write_text(path.read_text("utf-8").replace(table, table + record), "utf-8")
    command = [sys.executable, "-m", "verifier", "solve", *arguments]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == output
