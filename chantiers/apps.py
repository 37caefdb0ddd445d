"""The chantiers app."""

from django.apps import AppConfig


class ChantiersConfig(AppConfig):
    name = "chantiers"
    verbose_name = "Chantiers"

    def ready(self) -> None:
        from chantiers import receivers  # noqa: F401
