"""Documents and slides of Office and OpenDocument, and the drawings that they share with spreadsheets."""
