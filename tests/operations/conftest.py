import pytest
from django.contrib.auth.models import User

from tests.portal.conftest import portal_as  # noqa: F401


@pytest.fixture
def administrator(db):
    return User.objects.create_superuser("admin")


@pytest.fixture
def admin_api(api_as, administrator):
    return api_as(administrator)


@pytest.fixture
def admin(portal_as, administrator):  # noqa: F811
    return portal_as(administrator)
