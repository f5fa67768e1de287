"""The part of a run that lives inside a CellProfiler process."""
