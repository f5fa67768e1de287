"""Write the files in pipelines/ with CellProfiler's own serialiser: `make pipelines`."""
