from django.urls import path

from answers.views import checks, conversations, suggestions, turns

urlpatterns = [
    path("", conversations.show, name="ask"),
    path("waiting", conversations.wait_for_documents, name="wait_for_documents"),
    path("check", checks.show, name="check"),
    path("check/sentence", checks.sentence, name="check_sentence"),
    path("collections/<uuid:collection_id>/suggestions", suggestions.show, name="suggestions"),
    path("questions", turns.ask, name="ask_question"),
    path("conversations/<uuid:conversation_id>", conversations.show, name="conversation"),
    path("conversations/<uuid:conversation_id>/questions", turns.ask, name="follow_up"),
    path("conversations/<uuid:conversation_id>/title", conversations.rename, name="rename_conversation"),
    path("conversations/<uuid:conversation_id>/delete", conversations.delete, name="delete_conversation"),
    path("answers/<uuid:answer_id>/events", turns.events, name="answer_events"),
    path("answers/<uuid:answer_id>/retry", turns.retry, name="retry_answer"),
    path("answers/<uuid:answer_id>/feedback", turns.feedback, name="answer_feedback"),
    path("answers/<uuid:answer_id>/report", turns.reporting, name="report_answer"),
    path("answers/<uuid:answer_id>/receipt", turns.receipt, name="answer_receipt"),
    path("answers/<uuid:answer_id>/claims/<int:position>/csv", turns.table, name="answer_csv"),
]
