from operations.admin import alerts, dead_letters, jobs, rebuilds  # noqa: F401 - each registers its pages
