"""The base app."""

from django.apps import AppConfig


class SynedreConfig(AppConfig):
    name = "synedre"
    verbose_name = "Synedre"
