import datetime
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.contrib.auth.models import Permission, User
from django.db import connection
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from answers.conversations.feedback import give_feedback
from answers.conversations.outcomes import count_outcome
from answers.models import Answer, Conversation
from foundation.counters.counting import Counts, fold_old_days
from foundation.counters.durations import percentile
from foundation.counters.models import Counter
from rag_project.middleware.request_log import save_counts
from tests.portal.pages import find, texts

DASHBOARD, METRICS = "/admin/insight/dashboard/", "/api/v1/metrics"


@pytest.fixture
def scrape(api_as, db):
    user = User.objects.create_user("prometheus")
    user.user_permissions.add(Permission.objects.get(codename="read_metrics"))
    client = api_as(user)

    def samples():
        families = text_string_to_metric_families(client.get(METRICS).text)
        return {
            " ".join([sample.name.removeprefix("footnote_"), *sample.labels.values()]): sample.value
            for family in families
            for sample in family.samples
        }

    return samples


def tiles(page):
    return dict(zip(texts(page, "//dt"), texts(page, "//dd"), strict=True))


def age_counters(days):
    Counter.objects.filter(day=timezone.localdate()).update(
        day=timezone.localdate() - datetime.timedelta(days)
    )


def test_the_dashboard_adds_up_a_period(admin, owner):
    count_outcome(Answer(status="not_found"))
    age_counters(7)
    count_outcome(Answer(status="answered", removed_count=2, cost=0.02, rejections={"NO_QUOTE": 3}))
    count_outcome(Answer(status="not_found", timings={"total": 1.9, "search": 0.5, "search: rerank": 0.3}))
    count_outcome(Answer(status="answered"))
    count_outcome(Answer(status="failed"))
    give_feedback(Conversation.objects.create(author=owner).answers.create(), helpful=True)

    page = admin.get(DASHBOARD, {"days": 7})
    assert tiles(page) == {
        "Questions": "4",
        "NOT FOUND": "33%",
        "Claims removed": "2",
        "Rated helpful": "100%",
        "Median time": "1.9 s",
        "Cost per 1,000": "5.00",
    }
    assert texts(page, "//table[@class='stages']/tbody//th") == ["Search", "Rerank", "Total"]
    assert texts(page, "//table[@aria-label='Questions per day']//tr[7]/td") == ["2", "1", "1"]
    assert len(find(page, "//svg[@role='img'][@aria-label]")) == 6 and "No quote" in page.text
    assert not find(page, "//*[@style] | //style | //script[not(@src)]")
    assert tiles(admin.get(DASHBOARD, {"days": "nonsense"}))["Questions"] == "5"


def test_an_unused_installation_has_no_rates(admin):
    assert set(tiles(admin.get(DASHBOARD)).values()) == {"0", "–"}


def test_staff_and_ordinary_keys_get_no_figures(portal_as, api):
    clerk = User.objects.create_user("clerk", is_staff=True)
    clerk.user_permissions.set(Permission.objects.all())
    assert portal_as(clerk).get(DASHBOARD).status_code == 403
    assert (Client().get(METRICS).status_code, api.get(METRICS).status_code) == (401, 403)


def test_counters_never_fall_when_conversations_are_deleted_or_days_are_folded(asks, scrape):
    for age in (200, 100):
        asks("annika", "When does the ferry leave?")
        age_counters(age)
    asks("annika", "Where is the sauna?")
    before, rows = scrape(), Counter.objects.count()
    assert (before["questions_total answered"], before["questions_total not_found"]) == (2, 1)
    assert before["stage_seconds_count total"] == before["stage_seconds_bucket +Inf total"] == 3
    assert before["documents ready"] == 1
    Conversation.objects.all().delete()
    fold_old_days()
    assert scrape() == pytest.approx(before) and Counter.objects.count() < rows


def test_responses_are_counted(scrape):
    save_counts()
    before = scrape().get("responses_total 401", 0)
    Client().get(METRICS)
    save_counts()
    assert scrape()["responses_total 401"] == before + 1


def test_no_count_is_lost_between_connections(transactional_db, scrape):
    def count_many(seconds):
        for _ in range(20):
            count_outcome(Answer(status="answered", timings={"total": seconds}))
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count_many, [0.25, 0.25, 0.26, 5000]))
    samples = scrape()
    assert samples["questions_total answered"] == 80
    buckets = [samples[f"stage_seconds_bucket {bound} total"] for bound in ("0.1", "0.25", "0.5", "+Inf")]
    assert buckets == [0, 40, 60, 80]


@pytest.mark.parametrize("percent", [50, 95])
def test_percentiles_are_near_the_truth(percent):
    for seed in range(30):
        chance, counts = random.Random(seed), Counts()
        times = [chance.lognormvariate(seed / 10 - 2, 1) for _ in range(200)]
        for seconds in times:
            counts.add_duration("time", "", seconds)
        truth = np.percentile(times, percent, method="inverted_cdf")
        assert percentile(counts.buckets("time", ""), percent) == pytest.approx(truth, rel=0.09)
