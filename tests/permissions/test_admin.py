"""Walks every address of the admin. A new model or page fails until it is listed here."""

from django.apps import apps
from django.contrib.auth.models import Permission, User
from django.test import Client

from tests.permissions.routes import address_of, routes_of, secrets_in, undone

SITE = {"index", "login", "logout", "password_change", "password_change_done", "autocomplete", "jsi18n"}
SITE |= {"view_on_site", "app_list"}
MODELS = """accounts_apikey alerts_alert answers_feedback answers_retention auth_group auth_user
    evaluation_goldenquestion evaluation_run evaluation_schedule ingestion_auditentry ingestion_collection
    ingestion_document operations_deadletter operations_job operations_rebuild rates_ratelimit sources_source
    sources_sourcefile"""
OWN_PAGES = """alerts_alert_dismiss auth_user_password_change insight_dashboard_changelist operations_deadletter_retry
    operations_job_cancel operations_rebuild_roll_back source_confirm source_folders source_sync
    llm_modelserver_changelist llm_modelserver_models llm_modelserver_remove llm_modelserver_test"""
STANDARD = ("changelist", "add", "change", "history", "delete")
PAGES = {f"{model}_{view}" for model in MODELS.split() for view in STANDARD} | set(OWN_PAGES.split())


def addresses_of(ids):
    yield "/admin/"
    for pattern, name in routes_of("admin"):
        if name in PAGES:
            row = apps.get_model(*pattern.split("/")[1:3]).objects.first() if "id>" in pattern else None
            yield address_of(pattern, ids | dict.fromkeys(["object_id", "id"], row.pk if row else 1))


def test_every_page_is_listed():
    # Those without a name are Django's redirects from older addresses.
    assert {name for pattern, name in routes_of("admin") if name != pattern} == SITE | PAGES


def test_it_is_shut_to_all_but_staff_and_shows_staff_nothing_unshared(ids, people, portal_as):
    addresses = list(addresses_of(ids))
    for client in [Client(), *map(portal_as, people.values())]:
        for address in addresses:
            for response in (client.get(address), client.post(address)):
                assert response.get("Location", "").startswith("/admin/login/"), address

    clerk = User.objects.create_user("clerk", is_staff=True)
    clerk.user_permissions.set(Permission.objects.all())
    client, leaks = portal_as(clerk), {}
    for address in addresses:
        with undone():
            if shown := secrets_in(client.get(address, follow=True).content + client.post(address).content):
                leaks[address] = shown
    assert leaks == {}
    assert secrets_in(
        portal_as(User.objects.get(is_superuser=True)).get("/admin/ingestion/document/").content
    )
