"""Page images in, words with boxes and confidences out."""
