import re

from django.contrib.auth import get_user

PASSWORD, NEW_PASSWORD = "tall-green-door", "short-blue-window"


def signed_in_as(client):
    return get_user(client).username


def link_in(mail):
    return re.search(r"https://footnote\.example(/\S+)", mail.get_content())[1]
