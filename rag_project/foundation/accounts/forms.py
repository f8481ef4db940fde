from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User


class FirstAdministratorForm(UserCreationForm):
    def __init__(self, data: dict | None) -> None:
        super().__init__(data, instance=User(is_staff=True, is_superuser=True))
        self.fields["username"].help_text = ""
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].label, self.fields["password2"].help_text = "Password again", ""
