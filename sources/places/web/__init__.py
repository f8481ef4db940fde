"""Web pages, sites and sitemaps."""
