"""Joins the apps into a site: settings, addresses, the API and the processes that serve them."""
