from operations.admin import alerts, dead_letters, jobs, model_server, rebuilds  # noqa: F401 - each registers its pages
