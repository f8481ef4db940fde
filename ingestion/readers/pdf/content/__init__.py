"""What is on a page before its layout is analysed: words, their styles, and drawn lines."""
