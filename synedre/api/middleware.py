"""Sends API requests straight to their route, past the middleware that only the admin needs."""

from collections.abc import Callable
from http import HTTPStatus

from django.http import HttpRequest, HttpResponseBase
from django.urls import Resolver404, resolve
from django.utils import translation

from synedre.api import PREFIX
from synedre.api.bodies import limit_body
from synedre.api.responses import error_response, refusal_response
from synedre.errors import Refusal, not_found

Handler = Callable[[HttpRequest], HttpResponseBase]


def api_shortcut(get_response: Handler) -> Handler:
    """The API has no cookie, so it needs no session, CSRF check, messages or login throttle."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(PREFIX):
            return get_response(request)
        translation.deactivate()  # This thread may just have served a page in French.
        try:
            return _route(request)
        except Exception as error:
            return error_response(request, error)

    return middleware


def _route(request: HttpRequest) -> HttpResponseBase:
    request.get_host()  # Refuses a host that is not allowed.
    limit_body(request)
    try:
        request.resolver_match = match = resolve(request.path_info)
    except Resolver404:
        match = None
    if match is None or match.url_name == "api-root":
        raise not_found(f"There is no such route. They are listed at {PREFIX}docs.")
    response: HttpResponseBase = match.func(request, **match.kwargs)
    if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
        allowed = response["Allow"]
        response = refusal_response(Refusal("METHOD_NOT_ALLOWED", f"This route takes {allowed}."))
        response.status_code, response["Allow"] = HTTPStatus.METHOD_NOT_ALLOWED, allowed
    return response
