"""Where calls run: here, in local processes or on a Dask cluster."""
