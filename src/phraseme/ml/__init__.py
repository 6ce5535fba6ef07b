"""Machine learning that knows nothing of language: models, validation and model files."""
