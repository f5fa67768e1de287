"""Run real CellProfiler modules on arrays, in this process: for tests, benchmarks and tools."""

from __future__ import annotations

import time
from typing import Any

import numpy as np

from .embedded import Image, ImageSetList, Measurements, Objects, ObjectSet, Pipeline, Workspace


class Workbench:
    """One image set, on which modules run one after another.

    With `after`, this is the next image set of that one's run, and shares its measurement store.
    """

    def __init__(self, spacing: tuple[float, ...] | None = None, after: Workbench | None = None) -> None:
        self.spacing = spacing
        self.pipeline = Pipeline()
        self.pipeline.set_volumetric(spacing is not None)
        self.measurements: Measurements = Measurements(mode="memory") if after is None else after.measurements
        if after is not None:
            self.measurements.next_image_set()
        self.image_number = self.measurements.image_set_number
        self.images, self.objects = ImageSetList().get_image_set(0), ObjectSet()
        self.seconds: dict[str, float] = {}

    def add_image(self, name: str, pixels: np.ndarray, mask: np.ndarray | None = None) -> None:
        dimensions = 2 if self.spacing is None else 3
        self.images.add(name, Image(pixels, mask=mask, dimensions=dimensions, spacing=self.spacing))

    def add_objects(self, name: str, labels: np.ndarray, parent: str | None = None) -> None:
        objects = Objects()
        objects.segmented = labels
        objects.parent_image = parent and self.images.get_image(parent)
        self.objects.add_objects(objects, name)

    def run(self, *chain: Any) -> Workspace:
        """Run modules, and note under each one's name the time that its `run` took."""
        for module in chain:
            module.set_module_num(len(self.pipeline.modules()) + 1)
            self.pipeline.add_module(module)
            workspace = Workspace(self.pipeline, module, self.images, self.objects, self.measurements, None)
            module.prepare_run(workspace)
            start = time.perf_counter()
            module.run(workspace)
            self.seconds[module.module_name] = time.perf_counter() - start
        return workspace

    def pixels(self, name: str) -> np.ndarray:
        return self.images.get_image(name).pixel_data

    def labels(self, name: str) -> np.ndarray:
        return self.objects.get_objects(name).segmented

    def measured(self, owner: str, feature: str) -> Any:
        return self.measurements.get_measurement(owner, feature, self.image_number)
