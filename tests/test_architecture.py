"""The promises about the package's shape."""

import ast
import subprocess
import sys
from pathlib import Path

import cvicore

PACKAGE = Path(cvicore.__file__).parent
LAYERS = [
    {"_version", "doubts", "errors", "formatting", "resources"},
    {"labels", "contingency", "counting"},
    {"indices"},
    {"bias", "estimation", "paper", "reading"},
    {"plots", "reports"},
    {"ui"},
    {"cli"},
    {"__init__", "__main__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way():
    upward = [
        (str(path), module)
        for path in PACKAGE.rglob("*.py")
        for module in imported_modules(path)
        if module.startswith("cvicore.")
        and LEVEL[module.split(".")[1]] > LEVEL[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert upward == []


def test_importing_the_library_loads_no_dashboard():
    check = "import sys, cvicore; print([name for name in ('streamlit', 'plotly', 'sklearn') if name in sys.modules])"
    assert (
        subprocess.check_output([sys.executable, "-c", check], cwd=PACKAGE.parent, text=True).strip() == "[]"
    )


def test_every_public_function_has_a_runnable_example():
    functions = [getattr(cvicore, name) for name in cvicore.__all__ if name.islower() and name[0] != "_"]
    assert [function.__name__ for function in functions if ">>>" not in function.__doc__] == []
