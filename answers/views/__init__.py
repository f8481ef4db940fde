"""The portal's ask page."""
