"""Each package imports only from the packages before it in IMPORT_ORDER."""

import ast
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).parent.parent / "src" / "phraseme"
IMPORT_ORDER = [
    *(
        "version",
        "errors",
        "tags",
        "plurals",
        "options",
        "runtime",
        "languages",
        "formats",
        "ml",
        "tagging",
        "corpus",
    ),
    *("matching", "candidates", "evidence", "features", "parallel", "lexicon", "methods", "spark"),
    *("annotation", "checking", "collocations", "pipeline", "evaluation", "webapp"),
    *("human_evaluation", "pack_training", "api", "integrations", "cli"),
]


def iter_imported_packages(source):
    """Yield the phraseme packages that `source` imports. A top-level name counts as `api`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "Imports must be absolute."
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for root, package, *_ in (f"{name}.".split(".") for name in names):
            if root == "phraseme":
                yield package if package in IMPORT_ORDER else "api"


def test_import_order_lists_every_package():
    modules = [path.stem for path in SOURCE_DIRECTORY.glob("[a-z]*.py")]
    packages = [path.parent.name for path in SOURCE_DIRECTORY.glob("*/__init__.py")]
    assert sorted(IMPORT_ORDER) == sorted(modules + packages)


def test_every_import_form_is_detected():
    source = "import os, phraseme.cli\ndef f():\n from phraseme import tags, load\n import phraseme"
    assert list(iter_imported_packages(source)) == ["cli", "tags", "api", "api"]


def test_imports_follow_import_order():
    violations = {
        (path.relative_to(SOURCE_DIRECTORY).as_posix(), imported)
        for index, package in enumerate(IMPORT_ORDER)
        for path in [
            *SOURCE_DIRECTORY.glob(f"{package}.py"),
            *SOURCE_DIRECTORY.glob(f"{package}/**/*.py"),
        ]
        for imported in iter_imported_packages(path.read_text("utf-8"))
        if imported in IMPORT_ORDER[index + 1 :]
    }
    assert violations == set()
