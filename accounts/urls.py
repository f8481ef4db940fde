from django.contrib.auth.views import LogoutView
from django.urls import path
from django.views.generic import RedirectView

from accounts.views import passwords, people, sign_in, sso

urlpatterns = [
    path("sign-in", sign_in.SignIn.as_view(), name="sign_in"),
    path("admin/login/", sign_in.admin_sign_in, name="admin_sign_in"),
    path("sign-out", LogoutView.as_view(), name="sign_out"),
    path("setup/<str:token>", sign_in.set_up, name="set_up"),
    path("invitation/<str:token>", sign_in.accept_invitation, name="accept_invitation"),
    path("password", passwords.ChangePassword.as_view(), name="change_password"),
    # The admin's own page has no limit on guessing the old password.
    path("admin/password_change/", RedirectView.as_view(url="/password"), name="admin_change_password"),
    path("password/forgot", passwords.forgot_password, name="forgot_password"),
    path("password/reset/<str:uidb64>/<str:token>", passwords.ResetPassword.as_view(), name="reset_password"),
    path("people", people.index, name="people"),
    path("people/<int:user_id>/reset-link", people.reset_link, name="reset_link"),
    path("people/invitations/<int:invitation_id>", people.withdraw_invitation, name="withdraw_invitation"),
    path("sso", sso.start, name="sign_on"),
    path("sso/connect", sso.connect, name="connect_sign_on"),
    # allauth finds this one by its name and argument.
    path("sso/callback", sso.callback, {"provider_id": sso.PROVIDER}, name="openid_connect_callback"),
]
