import re
from typing import Any
from urllib.parse import urlsplit

from django import forms

from foundation.llm.models import ModelServer
from foundation.llm.server import fixed_by_environment

KNOWN_SERVERS = {
    "Ollama": "http://127.0.0.1:11434/v1",
    "llama.cpp": "http://127.0.0.1:8080/v1",
    "LM Studio": "http://127.0.0.1:1234/v1",
    "OpenAI": "https://api.openai.com/v1",
    "Azure OpenAI": "https://RESOURCE.openai.azure.com/openai/v1",
    "Gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "Mistral": "https://api.mistral.ai/v1",
    "OpenRouter": "https://openrouter.ai/api/v1",
}
_ADDRESS = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-f:]+])(?::\d{1,5})?(?:[/?][^\s#]*)?", re.I | re.A)
_KEPT_KEY = "One is stored. Leave this empty to keep it. A new address needs its key again."


class ModelServerForm(forms.ModelForm):
    class Meta:
        model = ModelServer
        fields = ["address", "key", "model", "trusted", "window", "input_price", "output_price"]
        widgets = {"key": forms.PasswordInput({"autocomplete": "new-password"})}

    def __init__(self, data: Any = None) -> None:
        self.fixed = fixed_by_environment()
        super().__init__(data, instance=None if "model" in self.fixed else ModelServer.objects.first())
        self._stored_address, self._stored_key = self.instance.address, self.instance.key
        if self._stored_key:
            self.fields["key"].help_text = _KEPT_KEY
        for name, value in self.fixed.items():
            # Not the key, which would be stored, nor a password or a query in the address, which may hold one.
            self.initial[name] = {"key": "", "address": re.sub(r"(?<=//)[^/]*@|\?.*", "", str(value))}.get(
                name, value
            )
            self.fields[name].disabled, self.fields[name].validators = True, []
            self.fields[name].help_text = "Set by an environment variable."
        if "model" in self.fixed:
            for field in self.fields.values():
                field.disabled = True

    def clean_address(self) -> str:
        """People paste a server's bare address, or that of one of its calls."""
        if "address" in self.fixed:
            return self.fixed["address"]
        if not _ADDRESS.fullmatch(self.cleaned_data["address"]):
            raise forms.ValidationError(
                "Give an address such as http://127.0.0.1:11434/v1, with no password in it."
            )
        address = urlsplit(self.cleaned_data["address"])
        path = re.sub(r"(?:/chat/completions|/models)?/*$", "", address.path)
        return address._replace(path=path if address.path.strip("/") else "/v1").geturl()

    def clean_key(self) -> str:
        key = self.cleaned_data["key"].removeprefix("Bearer ")
        if not re.fullmatch(r"[!-~]*", key):
            raise forms.ValidationError("A key has no spaces and only plain characters. Copy it again.")
        # Otherwise, whoever may change the address could have the key sent to them.
        return key or (self._stored_key if self.cleaned_data.get("address") == self._stored_address else "")
