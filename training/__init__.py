"""Scripts that rebuild the shipped models and the demo corpus."""
