from django.urls import path

from evaluation.views import inspector, questions, runs, suggesting

urlpatterns = [
    path("collections/<uuid:collection_id>/golden", questions.index, name="golden_questions"),
    path("collections/<uuid:collection_id>/golden/new", questions.add, name="add_golden_question"),
    path("collections/<uuid:collection_id>/golden/import", questions.import_file, name="import_questions"),
    path("collections/<uuid:collection_id>/golden/file", questions.download, name="download_questions"),
    path("golden/<uuid:question_id>", questions.edit, name="golden_question"),
    path("golden/<uuid:question_id>/approve", questions.approve, name="approve_question"),
    path("golden/<uuid:question_id>/delete", questions.delete, name="delete_question"),
    path("collections/<uuid:collection_id>/runs", runs.index, name="runs"),
    path("runs/<uuid:run_id>", runs.show, name="run"),
    path("runs/<uuid:run_id>/delete", runs.delete, name="delete_run"),
    path("runs/<uuid:before_id>/compare/<uuid:after_id>", runs.compare_two, name="compare_runs"),
    path("collections/<uuid:collection_id>/inspector", inspector.show, name="inspector"),
    path(
        "sources/<int:chunk_set_id>/question/<int:start>-<int:end>",
        suggesting.from_selection,
        name="question_from_selection",
    ),
    path("answers/<uuid:answer_id>/question", suggesting.from_answer, name="question_from_answer"),
]
