from django.urls import path

from operations.insight import views

urlpatterns = [path("collections/<uuid:collection_id>/unanswered", views.unanswered, name="unanswered")]
