"""Save every pipeline."""

from __future__ import annotations

from nucseg import PIPELINES
from nucseg.embedded import Pipeline

from .classical import gradient_distance_3d, gudla2008, lin2003, multiscale_2d
from .fish import fish_positions
from .learned import accuracy, nuclei


def main() -> None:
    pipelines = {
        build.__name__: build() for build in (multiscale_2d, gudla2008, gradient_distance_3d, lin2003)
    }
    for ndim in (2, 3):
        pipelines[f"nuclei_{ndim}d"] = nuclei(stacks=ndim == 3)
        pipelines[f"accuracy_{ndim}d"] = accuracy(stacks=ndim == 3)
        pipelines[f"fish_positions_{ndim}d"] = fish_positions(stacks=ndim == 3)
    for name, modules in pipelines.items():
        pipeline = Pipeline()
        for number, module in enumerate(modules, 1):
            module.set_module_num(number)
            pipeline.add_module(module)
        with (PIPELINES / f"{name}.cppipe").open("w") as file:
            pipeline.dump(file, save_image_plane_details=False)


if __name__ == "__main__":
    main()
