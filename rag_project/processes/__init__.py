"""The `web` and `worker` processes."""
