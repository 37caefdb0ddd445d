"""The one view behind every action: it asks on GET, and acts on POST."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from synedre.admin.actions import ACTIONS, Action, Reveal
from synedre.admin.forms import Form
from synedre.errors import Refusal, invalid, not_found

MOST_ROWS = 100


def way_back(request: HttpRequest) -> str:
    """The page of this site that the user came from."""
    for url in (request.POST.get("next"), request.headers.get("Referer")):
        if url and url != request.build_absolute_uri() and url_has_allowed_host_and_scheme(url, request.get_host()):
            return url
    return reverse("admin:index")


def action_view(request: HttpRequest, name: str) -> HttpResponse:
    action = ACTIONS.get(name)
    if action is None:
        raise Http404
    if not action.allows(request):
        raise PermissionDenied
    rows = _rows(action.model, request.GET.getlist("id")) if action.model else []
    form_class, subject = action.form or Form, rows[0] if len(rows) == 1 else None
    if request.method != "POST":
        if not (action.asks or rows[1:]):
            return HttpResponseNotAllowed(["POST"])
        return _ask(request, action, rows, form_class(subject=subject))
    data = request.POST.copy()
    for field in request.GET.keys() - data.keys():
        data.setlist(field, request.GET.getlist(field))
    return _act(request, action, rows, form_class(data, request.FILES, subject=subject))


def _act(request: HttpRequest, action: Action, rows: list[Model], form: Form) -> HttpResponse:
    if not form.is_valid():
        return _ask(request, action, rows, form)
    if rows[1:]:
        _run_on_each(request, action, rows, form.cleaned_data)
        return HttpResponseRedirect(way_back(request))
    try:
        outcome = action.run(*rows, **form.cleaned_data)
    except Refusal as refusal:
        if not (form.fields and "next" in request.POST):  # Nothing was typed, so there is nothing to keep.
            raise
        form.add_refusal(refusal)
        return _ask(request, action, rows, form)
    if isinstance(outcome, HttpResponse):
        return outcome
    if isinstance(outcome, Reveal):
        context = {**admin.site.each_context(request), **vars(outcome), "back": way_back(request)}
        return TemplateResponse(request, "cockpit/reveal.html", context)
    messages.success(request, outcome or _("%(action)s: done.") % {"action": action.label})
    return HttpResponseRedirect(way_back(request))


def _rows(model: type[Model], keys: list[str]) -> list[Model]:
    if not 0 < len(keys) <= MOST_ROWS:
        raise invalid("id", f"Choose from 1 to {MOST_ROWS} rows.")
    try:
        wanted = [tuple(key.split(",")) for key in keys] if model._meta.is_composite_pk else keys
        rows = list(model._default_manager.filter(pk__in=wanted).order_by("pk"))
    except (ValueError, ValidationError):
        rows = []
    if not rows:
        raise not_found(f"This {model._meta.verbose_name} no longer exists.")
    return rows


def _run_on_each(request: HttpRequest, action: Action, rows: list[Model], values: dict[str, Any]) -> None:
    done = 0
    for row in rows:
        try:
            action.run(row, **values)
            done += 1
        except Refusal as refusal:
            messages.error(request, f"{row}: {refusal.message}")
    if done:
        counts = {"action": action.label, "done": done, "total": len(rows)}
        messages.success(request, _("%(action)s: done for %(done)s of %(total)s.") % counts)


def _ask(request: HttpRequest, action: Action, rows: list[Model], form: Form) -> HttpResponse:
    try:
        preview = action.preview(*rows) if action.preview and not rows[1:] else None
    except Refusal:
        if not form.errors:  # Otherwise the form already says why, and holds what was typed.
            raise
        preview = None
    context = {
        **admin.site.each_context(request),
        "title": capfirst(action.label),
        "action": action,
        "rows": rows,
        "form": form,
        "preview_lines" if isinstance(preview, list) else "preview": preview,
        "back": way_back(request),
    }
    return TemplateResponse(request, "cockpit/action.html", context)
