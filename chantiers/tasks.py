"""Beat jobs."""
