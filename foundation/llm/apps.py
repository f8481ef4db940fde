from django.apps import AppConfig


class LlmConfig(AppConfig):
    name = "foundation.llm"
    verbose_name = "LLM"
