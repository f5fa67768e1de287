"""`nucseg run`: a pipeline over many images, on Dask, in a form that can be resumed."""
