"""Save signals."""
