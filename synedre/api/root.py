"""The API: its routers, its token check and its OpenAPI document."""

from typing import Any

from ninja import NinjaAPI, Swagger
from ninja.openapi.schema import OpenAPISchema

from synedre import __version__
from synedre.api.bodies import StrictParser
from synedre.api.callers import AgentToken, as_caller
from synedre.api.responses import answering, error_response
from synedre.api.schemas import ANY_OBJECT, TEXT, object_of

ROUTERS = (
    "chantiers.api.claims.router",  # First, since URLs are tried in order and these are called most.
    "chantiers.api.taches.router",
    "chantiers.api.sessions.router",
    "chantiers.api.travaux.router",
    "chantiers.api.chantiers.router",
    "chantiers.api.qa.router",
    "continuity.api.router",
)

_ERROR = object_of({"error": object_of({"code": TEXT, "message": TEXT, "details": ANY_OBJECT})})
_REFUSAL = {
    "description": "A refusal. `code` is for programs, `message` for people.",
    "content": {"application/json": {"schema": _ERROR}},
}


class LedgerApi(NinjaAPI):
    def set_default_exception_handlers(self) -> None:
        self.add_exception_handler(Exception, error_response)

    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        schema = super().get_openapi_schema(**options)
        schema["components"]["responses"] = {"Refusal": _REFUSAL}
        for methods in schema["paths"].values():
            for operation in methods.values():
                operation["responses"]["default"] = {"$ref": "#/components/responses/Refusal"}
        return schema


api = LedgerApi(
    title="Synedre",
    version=__version__,
    description="The agents' side of the ledger. `synedre agent token CODENAME` gives a token.",
    urls_namespace="api",
    docs=Swagger(settings={"validatorUrl": None}),  # The validator is an online service.
    auth=AgentToken(),
    parser=StrictParser(),
)
api.add_decorator(lambda view: as_caller(answering(view)))
for router in ROUTERS:
    api.add_router("", router)
