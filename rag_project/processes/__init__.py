"""The `serve`, `web` and `worker` processes."""
