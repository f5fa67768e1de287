"""Draw docs/example.png: IdentifyNuclei on a simulated field."""

from __future__ import annotations

from pathlib import Path

import imageio.v2 as imageio
import numpy as np
from skimage.segmentation import find_boundaries

from nucseg_algos import identify_nuclei
from nucseg_algos.core.labels import keep_objects
from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field

layout, stain = Layout(36, coverage=0.4, clustered=0.7, size_spread=0.2), Stain(0.35, chromocentres=0.5)
image = simulate_field(
    (280, 420), seed=10_000_000, layout=layout, stain=stain, optics=Optics(noise=0.08)
).image
result = identify_nuclei(image)
grey = np.repeat(np.clip(255 * image / np.percentile(image, 99.8), 0, 255).astype(np.uint8)[..., None], 3, -1)
outlined = grey.copy()
for members, colour in ((result.single, (26, 255, 77)), (~result.single, (255, 51, 255))):
    outlined[find_boundaries(keep_objects(result.labels, members), mode="inner")] = colour
picture = np.hstack([grey, np.full_like(grey[:, :6], 255), outlined])
imageio.imwrite(Path(__file__).parent.parent / "docs" / "example.png", picture)
