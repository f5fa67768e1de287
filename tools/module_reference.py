"""Write docs/modules.rst from the modules' own help: `make reference`."""

from __future__ import annotations

import sys
import textwrap
from pathlib import Path

from nucseg import PLUGINS
from nucseg.embedded import make_module

REFERENCE = Path(__file__).resolve().parent.parent / "docs" / "modules.rst"


def module_reference() -> str:
    pages = [
        ".. Written by `make reference` from the help in plugins/. Edit that.",
        ".. contents:: Modules\n   :depth: 1",
    ]
    for path in sorted(PLUGINS.glob("[!_]*.py")):
        module = make_module(path.read_text(encoding="utf-8").split()[1])
        pages += [(sys.modules[type(module).__module__].__doc__ or "").strip(), "Settings\n^^^^^^^^"]
        for setting in module.settings():
            if type(setting).__name__ != "HiddenCount":
                pages.append(f"**{setting.text}**\n{textwrap.indent(setting.doc.strip(), '   ')}")
    return "\n\n".join(pages) + "\n"


if __name__ == "__main__":
    REFERENCE.write_text(module_reference(), encoding="utf-8")
