"""The two pages that the bot sends people to."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.views import PortalRequest
from foundation.errors import NotFound
from ingestion.corpus.access import can_manage, collections_for
from slack_bot import channels, linking
from slack_bot.models import SlackAccount


class OpeningForm(forms.Form):
    collections: forms.Field = forms.ModelMultipleChoiceField(
        None, label="Your collections", required=False, widget=forms.CheckboxSelectMultiple
    )


@login_required
def account(request: PortalRequest) -> HttpResponse:
    if not settings.SLACK_BOT_TOKEN:
        raise NotFound("Slack is not set up here.")
    own = SlackAccount.objects.filter(user=request.user)
    if "unlink" in request.POST:
        own.delete()
        messages.success(request, "Your Slack account is no longer linked.")
        return redirect("slack_account")
    code = linking.new_code(request.user) if request.method == "POST" else ""
    context = {"account": own.exclude(slack_id=None).first(), "code": code, "minutes": linking.CODE_MINUTES}
    return render(request, "slack_bot/account.html", context)


@login_required
def channel(request: PortalRequest, token: str) -> HttpResponse:
    channel, readable = channels.channel_behind(token), collections_for(request.user)
    own = readable.filter(id__in=[c.id for c in readable if can_manage(request.user, c)])
    form = OpeningForm(
        request.POST if request.method == "POST" else None,
        initial={"collections": collections_for(channel.user)},
    )
    form.fields["collections"].queryset = own  # type: ignore[attr-defined]
    if form.is_valid():
        channels.open_only(channel, form.cleaned_data["collections"], own, request.user)
        messages.success(request, "Saved. You can go back to Slack.")
        return redirect(request.path)
    return render(request, "slack_bot/channel.html", {"channel": channel, "form": form, "own": own})
