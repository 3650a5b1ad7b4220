"""Seeds, dictionaries and the runner of the fuzz targets."""
