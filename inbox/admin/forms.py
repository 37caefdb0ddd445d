"""The forms of the inbox's actions."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminFileFieldWidget

from synedre.admin import Form


class _SeveralFilesInput(UnfoldAdminFileFieldWidget):  # type: ignore[misc]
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
