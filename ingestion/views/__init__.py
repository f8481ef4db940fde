"""The portal's pages for collections, documents, sources and review."""
