"""Golden questions: writing, importing and storing them."""
