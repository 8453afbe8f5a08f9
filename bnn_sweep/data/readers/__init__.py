"""Files of each format to batches of cells, which nothing has interpreted yet."""
