"""Array utilities, compiled-kernel support, workers, caches and progress reporting."""
