"""Private, temporary and whole files on the local disk."""
