"""Word and PowerPoint files, and the drawings that they share with Excel."""
