"""The public functions. Each command is a thin call to one of them."""
