"""Our own L1 model: its solver, its tuning and its nested cross-validation."""
