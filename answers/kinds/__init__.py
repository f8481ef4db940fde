"""The kinds of question that take more than one fact."""
