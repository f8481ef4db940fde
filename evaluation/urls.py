from django.urls import path

from evaluation import views

urlpatterns = [
    path(
        "sources/<int:chunk_set_id>/question/<int:start>-<int:end>",
        views.from_selection,
        name="question_from_selection",
    ),
    path("answers/<uuid:answer_id>/question", views.from_answer, name="question_from_answer"),
]
