"""Takes personal data out of all that a viewer gets of a document: its text, its details and its pages."""
