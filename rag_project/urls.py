from django.contrib import admin
from django.urls import include, path

from rag_project.api import api
from rag_project.chat_api import chat_api
from rag_project.health import healthz

admin.autodiscover()

urlpatterns = [
    path("", include("answers.urls")),
    path("", include("evaluation.urls")),
    path("", include("retrieval.urls")),
    path("", include("ingestion.urls")),
    path("", include("operations.insight.urls")),
    path("", include("accounts.urls")),
    path("", include("slack_bot.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
    path("v1/", chat_api.urls),
    path("healthz", healthz),
]
