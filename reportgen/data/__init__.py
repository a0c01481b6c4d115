"""A file becomes a Dataset: read, type, split, encode."""
