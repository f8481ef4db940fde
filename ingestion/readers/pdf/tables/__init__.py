"""Finds the tables on a page, with and without a grid."""
