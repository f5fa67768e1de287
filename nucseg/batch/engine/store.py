"""CellProfiler's store of measurements, made quick for work that no other process reads."""

from __future__ import annotations

from typing import Any

import h5py

from ...embedded import Measurements

# One chunk of a column or of its index. HDF5's megabyte for each would add up over thousands of features.
_CACHE_BYTES, _CACHE_SLOTS = 25_000, 11


class Store(Measurements):
    """The stock store opens a column, unpacks its last chunk and packs it again for every value."""

    def __init__(self, *, in_memory: bool) -> None:
        super().__init__(mode="memory" if in_memory else "w")
        self.hdf5_dict.top_group = _OpenGroup(self.hdf5_dict.top_group.id)

    def flush(self) -> None:
        """CellProfiler calls this after every module. Here, it is the records that outlive a crash."""


class _OpenGroup(h5py.Group):
    """A group whose members stay open."""

    def __init__(self, identifier: Any) -> None:
        super().__init__(identifier)
        self._members: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._members:
            self._members[name] = self._open(name)
        return self._members[name]

    def __delitem__(self, name: str) -> None:
        self._members.pop(name, None)
        super().__delitem__(name)

    def _open(self, name: str) -> Any:
        if self.get(name, getclass=True) is not h5py.Dataset:
            return _OpenGroup(super().__getitem__(name).id)
        access = h5py.h5p.create(h5py.h5p.DATASET_ACCESS)
        access.set_chunk_cache(_CACHE_SLOTS, _CACHE_BYTES, 1.0)
        return h5py.Dataset(h5py.h5d.open(self.id, name.encode(), access))
