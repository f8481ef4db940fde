from django.urls import path

from slack_bot import views

urlpatterns = [
    path("slack", views.account, name="slack_account"),
    path("slack/channels/<str:token>", views.channel, name="slack_channel"),
]
