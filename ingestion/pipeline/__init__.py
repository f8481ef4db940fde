"""From upload to publishing. `ingesting.ingest` reads as the stages."""
