"""Saved pipelines, changed as a user would."""

import re


def with_spacing(pipeline, spacing, folder):
    """Copy a 3D pipeline into `folder`, with this z, y, x spacing in its NamesAndTypes."""
    text = pipeline.read_text(encoding="utf-8")
    for axis, step in zip("ZYX", spacing):
        text = re.sub(f"(?<=Relative pixel spacing in {axis}:).*", str(step), text)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / pipeline.name).write_text(text, encoding="utf-8")
    return folder / pipeline.name
