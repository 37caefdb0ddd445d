"""The sidebar. A ModelAdmin joins it through its `menu` and `icon`; a page of another kind through `add_page`."""

from dataclasses import dataclass
from typing import Any

from django.contrib.admin import AdminSite
from django.db.models import IntegerChoices
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _


class Menu(IntegerChoices):
    WORK = 1, _("Work")
    REVIEW = 2, _("Review")
    TEAM = 3, _("Team")
    RECORDS = 4, _("Records")
    ACCESS = 5, _("Access")


@dataclass(frozen=True)
class Page:
    menu: tuple[Menu, int]
    title: Any
    icon: str
    url_name: str
    permission: str


_pages: list[Page] = []


def add_page(menu: tuple[Menu, int], title: Any, icon: str, url_name: str, permission: str) -> None:
    _pages.append(Page(menu, title, icon, url_name, permission))


def sections(site: AdminSite, request: HttpRequest) -> list[dict[str, Any]]:
    pages = list(_pages)
    for model, model_admin in site._registry.items():
        if menu := getattr(model_admin, "menu", None):
            app, name = model._meta.app_label, model._meta.model_name
            title, icon = model._meta.verbose_name_plural, getattr(model_admin, "icon", "")
            pages.append(Page(menu, title, icon, f"admin:{app}_{name}_changelist", f"{app}.view_{name}"))
    links = [
        {"menu": page.menu[0], "title": capfirst(page.title), "icon": page.icon, "link": reverse(page.url_name)}
        for page in sorted(pages, key=lambda page: page.menu)
        if request.user.has_perm(page.permission)
    ]
    active = max((item["link"] for item in links if request.path.startswith(str(item["link"]))), default=None)
    return [
        {"title": menu.label, "items": items, "active": active}
        for menu in Menu
        if (items := [item for item in links if item["menu"] is menu])
    ]
