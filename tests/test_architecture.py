"""The promises about the package's shape."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import cvicore

PACKAGE = Path(cvicore.__file__).parent
LAYERS = [
    {"_version", "messages", "errors", "formatting", "resources", "writing"},
    {"arguments", "labels", "contingency", "progress"},
    {"labelings"},
    {"indices"},
    {"bias", "paper", "reading", "metrics"},
    {"evaluation"},
    {"estimation"},
    {"plots"},
    {"reports"},
    {"ui"},
    {"cli"},
    {"__init__", "__main__", "_exports"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text(encoding="utf-8")
    )
    for path in PACKAGE.rglob("*.py")
}


def imported_files(tree):
    """Wherever the import stands: in a function, or for types only."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in MODULES)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            for whole in (f"{node.module}.{alias.name}" for alias in node.names if node.module in MODULES):
                yield whole if whole in MODULES else node.module


IMPORTS = {module: set(imported_files(tree)) for module, tree in MODULES.items()}


def test_imports_point_down():
    def level(module):
        return LEVEL[[*module.split("."), "__init__"][1]]

    assert [(each, other) for each in IMPORTS for other in IMPORTS[each] if level(other) > level(each)] == []


def test_no_files_import_each_other_in_a_circle():
    order = list(TopologicalSorter(IMPORTS).static_order())
    assert order.index("cvicore.reports.stored") < order.index("cvicore.reports.report")


def test_applying_a_layout_cannot_guess():
    """It reaches no word list and no convention, and looks at no profile of a column."""
    reached, waiting = set(), [module for module in MODULES if module.startswith("cvicore.reading.applying")]
    own = list(waiting)
    while waiting:
        reached.add(module := waiting.pop())
        waiting += IMPORTS[module] - reached
    assert "cvicore.reading.applying.apply" in own and "cvicore.reading.names" in MODULES
    assert [
        module
        for module in reached
        if module.startswith(("cvicore.reading.names", "cvicore.reading.proposing"))
    ] == []
    looked_at = {
        node.attr for module in own for node in ast.walk(MODULES[module]) if isinstance(node, ast.Attribute)
    }
    assert not looked_at & {"profile", "tally", "defined"}


def test_proposing_a_layout_looks_at_no_score():
    imported = {
        other
        for module in MODULES
        if module.startswith("cvicore.reading.proposing.")
        for other in IMPORTS[module]
    }
    assert imported and not [
        module for module in imported if module.startswith(("cvicore.indices", "cvicore.contingency"))
    ]


def test_no_code_asks_whether_a_result_was_counted_or_reopened():
    def names(node):
        return {getattr(each, "id", None) or getattr(each, "attr", None) for each in ast.walk(node)}

    def asked_for(node):
        if isinstance(node, ast.MatchClass):
            return names(node.cls)
        is_test = isinstance(node, ast.Call) and getattr(node.func, "id", None) in (
            "isinstance",
            "issubclass",
        )
        return names(node.args[1]) if is_test else set()

    counted = {
        node.name
        for module, tree in MODULES.items()
        for node in tree.body
        if module.startswith("cvicore.evaluation.")
        and isinstance(node, ast.ClassDef)
        and node.name.startswith("Counted")
    }
    assert counted >= {"CountedEvaluation", "CountedDataset", "CountedScores"}
    asking = [
        module for module, tree in MODULES.items() for node in ast.walk(tree) if asked_for(node) & counted
    ]
    assert asking == []


def test_a_family_is_only_for_display():
    users = {
        module
        for module, tree in MODULES.items()
        for node in ast.walk(tree)
        if getattr(node, "attr", None) == "family" or getattr(node, "id", None) == "Family"
    }
    assert users and all(module.startswith(("cvicore.indices.", "cvicore.ui.")) for module in users)


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("tests", {"benchmarks"}),
        ("benchmarks", {"tests"}),
        ("harness", {"tests", "benchmarks"}),
        ("docs", {"tests", "benchmarks"}),
        ("cvicore", {"tests", "benchmarks", "harness"}),
    ],
)
def test_tests_and_benchmarks_share_only_the_harness(folder, barred):
    imported = set()
    for path in (PACKAGE.parent / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {(alias.name, path.name) for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add((node.module or "", path.name))
    assert imported
    assert [(module, file) for module, file in imported if module.partition(".")[0] in barred] == []


def loaded_by(code, *packages):
    check = f"import sys\n{code}\nprint([name for name in {packages} if name in sys.modules])"
    return subprocess.check_output([sys.executable, "-c", check], cwd=PACKAGE.parent, text=True).splitlines()[
        -1
    ]


def test_help_loads_no_heavy_package():
    code = "from cvicore.cli import main; main(['--help'], standalone_mode=False)"
    assert loaded_by(code, "pandas", "scipy", "pyarrow", "rich", "click") == "['click']"


def test_scoring_plain_labels_loads_nothing_but_numpy():
    code = """
import cvicore
from cvicore import metrics
metrics.adjusted_rand_score([0, 0, 1], [-1, 1, 1]), metrics.adjusted_mutual_info_score(list("aabc"), [0, 1, 1, 2])
cvicore.score([0, 0, 1], [0, 1, 1], ["ARI", "NMI", "ACC"]), cvicore.Counts().update([0, 0], [0, 1]).score("RI")
"""
    assert loaded_by(code, "pandas", "scipy", "pyarrow", "sklearn", "numpy") == "['numpy']"


def test_importing_the_library_loads_no_dashboard():
    assert loaded_by("from cvicore import *", "streamlit", "plotly", "sklearn", "pandas") == "['pandas']"


def test_every_public_function_has_a_runnable_example():
    functions = [getattr(cvicore, name) for name in cvicore.__all__ if name.islower() and name[0] != "_"]
    assert [function.__name__ for function in functions if ">>>" not in function.__doc__] == []
