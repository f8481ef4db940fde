"""What is done to a page image, and learnt from its shapes, before an engine reads it."""
