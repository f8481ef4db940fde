from django.contrib import admin

from evaluation.access import runs_for
from evaluation.models import Run


@admin.register(Run)
class RunAdmin(admin.ModelAdmin):
    fields = readonly_fields = ["collection", "label", "status", "figures"]

    def get_queryset(self, request):  # type: ignore[no-untyped-def]
        return runs_for(request.user)
