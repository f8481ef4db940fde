from django.urls import path

from retrieval.portal import views

urlpatterns = [
    path("search", views.search_page, name="search"),
    path("search/filters", views.filters, name="filters"),
    path("search/documents", views.mentions, name="mentions"),
]
