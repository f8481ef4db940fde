"""Footnote's two ends: `foundation`, which every app stands on, and `assembly`, which joins the apps."""
