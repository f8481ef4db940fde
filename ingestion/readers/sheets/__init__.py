"""Spreadsheets. Each format fills a `Sheet`, and `grid` finds the tables in it."""
