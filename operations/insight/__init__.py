"""How Footnote is used, and what the collections lack, without showing who asked."""
