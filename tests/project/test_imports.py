"""The desktop app cannot install anything, so the plugins may import only what it holds."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STANDARD = {
    "__future__",
    "collections",
    "copy",
    "csv",
    "dataclasses",
    "enum",
    "functools",
    "hashlib",
    "io",
    "os",
    "pathlib",
    "itertools",
    "math",
    "numbers",
    "typing",
    "warnings",
}
SCIKIT_IMAGE = "color draw exposure feature filters io measure metrics morphology segmentation transform util"
LIBRARIES = {"numpy", "scipy", "sklearn", "pywt", *(f"skimage.{part}" for part in SCIKIT_IMAGE.split())}
HELPERS = {path.stem for path in (ROOT / "plugins").glob("_*.py")}
ALLOWED = {
    "nucseg_algos": STANDARD | LIBRARIES,
    "plugins": STANDARD
    | LIBRARIES
    | HELPERS
    | {"cellprofiler_core", "matplotlib", "PIL", "tifffile", "nucseg_algos"},
}
# A subpackage may import only from those before it.
FLOW = ["core", "cues", "regions", "learned", "quality", "evaluation", "spots", "simulation"]


def imports(path):
    """Each imported name in full, with a dot in front for each level of a relative import."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", ALLOWED)
def test_only_the_desktop_apps_contents_are_imported(folder):
    names = {name for path in (ROOT / folder).rglob("*.py") for name in imports(path) if name[0] != "."}
    assert len(names) > 10
    assert {
        name for name in names if not any(f"{name}.".startswith(f"{ok}.") for ok in ALLOWED[folder])
    } == set()


@pytest.mark.parametrize("package", FLOW)
def test_imports_follow_the_flow(package):
    names = {name for path in (ROOT / "nucseg_algos" / package).glob("*.py") for name in imports(path)}
    used = {name.split(".")[2] for name in names if name.startswith("..")}
    assert used & set(FLOW) <= set(FLOW[: FLOW.index(package)])
