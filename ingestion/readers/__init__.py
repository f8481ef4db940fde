"""One reader for each format. All return a `Reading`, and none imports Django."""
