import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.db.models import F

from accounts.models import ApiKey
from accounts.rates import counting
from accounts.rates.counting import RateLimited, count_call
from accounts.rates.models import RateLimit

CALL = "/api/v1/collections"


def let_pass(seconds):
    RateLimit.objects.update(minute_began_at=F("minute_began_at") - datetime.timedelta(seconds=seconds))
    counting._standings.clear()  # They hold for a few seconds only.


def test_a_key_over_its_limit_waits_for_its_next_minute_and_other_keys_do_not(api, api_as, owner, settings):
    settings.RATE_LIMIT = 2
    assert [api.get(CALL).status_code for _ in range(3)] == [200, 200, 429]
    let_pass(20)
    refusal = api.get(CALL)
    assert refusal.json()["code"] == "rate_limited" and 0 < int(refusal["Retry-After"]) <= 40
    assert api_as(owner).get(CALL).status_code == 200
    let_pass(int(refusal["Retry-After"]))
    assert [api.get(CALL).status_code for _ in range(3)] == [200, 200, 429]


def test_an_administrator_gives_one_key_its_own_limit(admin_client, api):
    api.get(CALL)
    page = f"/admin/rates/ratelimit/{ApiKey.objects.get().id}/change/"
    assert ApiKey.objects.get().prefix in admin_client.get("/admin/rates/ratelimit/?q=owner").text
    assert admin_client.post(page, {"calls_per_minute": 2}).status_code == 302
    assert [api.get(CALL).status_code for _ in range(2)] == [200, 429]


def test_a_limit_can_be_set_before_the_first_call(admin_client, api):
    fields = {"key": ApiKey.objects.get().id, "calls_per_minute": 1}
    assert admin_client.post("/admin/rates/ratelimit/add/", fields).status_code == 302
    assert [api.get(CALL).status_code for _ in range(2)] == [200, 429]


def test_staff_can_revoke_their_used_key_but_not_lift_its_limit(api, client, owner):
    api.get(CALL)
    owner.is_staff = True
    owner.save()
    owner.user_permissions.add(Permission.objects.get(codename="delete_apikey"))
    client.force_login(owner)
    key = ApiKey.objects.get()
    client.post(f"/admin/rates/ratelimit/{key.id}/delete/", {"post": "yes"})
    assert RateLimit.objects.exists()
    client.post(f"/admin/accounts/apikey/{key.id}/delete/", {"post": "yes"})
    assert api.get(CALL).status_code == 401


@pytest.mark.django_db(transaction=True)
def test_connections_that_count_at_once_admit_exactly_the_limit(owner, settings, django_assert_num_queries):
    settings.RATE_LIMIT = 25
    key = ApiKey.objects.create(user=owner)

    def admitted(_):
        try:
            count_call(key)
        except RateLimited:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(admitted, range(60))) == 25
    let_pass(60)
    with django_assert_num_queries(1):
        count_call(key)
    with connection.cursor() as cursor:
        assert cursor.execute("SHOW synchronous_commit").fetchone() == ("on",)


def test_a_busy_key_is_seldom_written_and_still_stops_at_its_limit(
    owner, settings, django_assert_max_num_queries
):
    settings.RATE_LIMIT = 5000
    key = ApiKey.objects.create(user=owner)
    with django_assert_max_num_queries(400):
        for _ in range(5000):
            count_call(key)
        for _ in range(1000):
            with pytest.raises(RateLimited):
                count_call(key)
