from django.urls import path

from retrieval.views import search

urlpatterns = [
    path("search", search.search_page, name="search"),
    path("search/filters", search.filters, name="filters"),
    path("search/documents", search.mentions, name="mentions"),
]
