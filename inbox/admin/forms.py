"""The forms of the inbox's actions."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _

from chantiers.queries.team import active_agents
from chantiers.vocabulary import ChantierScope, Priority, Role
from inbox import proposal
from synedre.admin import Form

_ROLE_PREFIX = "role_of_"


class _SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class _SeveralFilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class UploadForm(Form):
    uploads = _SeveralFilesField(
        label=_("Files"),
        allow_empty_file=True,
        widget=_SeveralFilesInput,
        help_text=_("One or more .eml or mbox files."),
    )


class LinkForm(Form):
    chantier = forms.CharField(label="Chantier", help_text=_("Its codename or its id."))


class OpenForm(Form):
    """The summary, and one role to choose for each active agent."""

    title = forms.CharField(label=_("Title"))
    codename = forms.CharField(label=_("Codename"))
    client_id = forms.CharField(label=_("Client"), required=False)
    priority = forms.ChoiceField(label=_("Priority"), choices=Priority)
    scope = forms.ChoiceField(label=_("Scope"), choices=[("", _("None")), *ChantierScope.choices], required=False)

    def __init__(self, *args: Any, subject: Any = None, **kwargs: Any) -> None:
        roles = [("", _("Not recruited")), *Role.choices]
        self.base_fields = self.base_fields | {  # type: ignore[misc]
            _ROLE_PREFIX + agent.codename: forms.ChoiceField(
                label=agent.codename, choices=roles, required=False, help_text=escape(agent.role)
            )
            for agent in active_agents()
        }
        super().__init__(*args, subject=subject, initial=subject and proposal.summarise(subject), **kwargs)

    def clean(self) -> dict[str, Any]:
        values = super().clean()
        roles = {
            name.removeprefix(_ROLE_PREFIX): values.pop(name) for name in list(values) if name.startswith(_ROLE_PREFIX)
        }
        return {"team": [{"agent_codename": agent, "role": role} for agent, role in roles.items() if role], **values}
