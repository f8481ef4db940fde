"""The portal's pages for golden questions and their runs."""
