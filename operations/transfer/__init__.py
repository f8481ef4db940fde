"""Everything out into one file, and everything in. `docs/backup.md` describes the format."""
