from django.contrib.auth.views import LogoutView
from django.urls import path

from rag_project.foundation.accounts import views

urlpatterns = [
    path("sign-in", views.SignIn.as_view(), name="sign_in"),
    path("sign-out", LogoutView.as_view(), name="sign_out"),
    path("password", views.ChangePassword.as_view(), name="change_password"),
    path("setup/<str:token>", views.set_up, name="set_up"),
]
