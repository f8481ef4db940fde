"""The portal's pages for collections, documents and review."""
