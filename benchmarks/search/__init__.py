"""What each part of search is worth."""
