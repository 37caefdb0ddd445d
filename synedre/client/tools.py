"""The MCP tools. Each stands for one or a few routes, and takes its arguments from their OpenAPI schemas."""

import re
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from synedre.errors import invalid

Json = dict[str, Any]

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_WORTH_TOKENS = ("type", "enum", "description", "required")


class Route(NamedTuple):
    method: str
    path: str
    in_session: bool = False  # The server gives `session`.
    by_claim: bool = False  # The server gives `claim`, if it holds it.

    def request(self, arguments: Json) -> tuple[str, str, Json | None]:
        """The method, path and body that carry these arguments."""
        rest = dict(arguments)

        def fill(placeholder: re.Match[str]) -> str:
            if (value := rest.pop(placeholder[1], None)) in (None, ""):
                raise invalid(placeholder[1], "This field is required.")
            return quote(str(value), safe="", errors="replace")

        path = _PLACEHOLDER.sub(fill, self.path)
        if self.method != "GET":
            return self.method, path, rest
        query = urlencode({name: value for name, value in rest.items() if value is not None}, errors="replace")
        return self.method, f"{path}?{query}", None

    def schema(self, openapi: Json | None) -> tuple[Json, set[str]]:
        """Its properties, and those that it needs. Without the document, only the path's are known."""
        named = _PLACEHOLDER.findall(self.path)
        paths = openapi["paths"] if openapi else {}
        operation = next(
            (found.get(self.method.lower()) for path, found in paths.items() if path.endswith(f"/v1{self.path}")), None
        )
        if not (openapi and operation):
            return {name: {} for name in named}, set(named)
        properties = {one["name"]: one["schema"] for one in operation["parameters"] if one["in"] != "header"}
        if body := re.search(r"#/components/schemas/(\w+)", str(operation.get("requestBody"))):
            fields = openapi["components"]["schemas"][body[1]]
            properties |= fields["properties"]
            named += fields.get("required", ())
        properties.pop("session", None)
        return {name: _compact(one) for name, one in properties.items()}, set(named) - {"session", "claim"}


class Tool(NamedTuple):
    description: str
    routes: dict[str, Route]  # By the argument `kind`, which a tool with one route does not have.

    @property
    def only_reads(self) -> bool:
        return all(route.method == "GET" for route in self.routes.values())

    def pick(self, kind: Any) -> Route:
        if len(self.routes) == 1:
            return next(iter(self.routes.values()))
        if str(kind) not in self.routes:
            raise invalid("kind", f"Expected one of: {', '.join(self.routes)}.")
        return self.routes[kind]

    def input_schema(self, openapi: Json | None) -> Json:
        schemas = [route.schema(openapi) for route in self.routes.values()]
        properties: Json = {"kind": {"type": "string", "enum": list(self.routes)}} if len(schemas) > 1 else {}
        required = [*properties, *sorted(set.intersection(*(needed for _, needed in schemas)))]
        for found, _ in schemas:
            for name, schema in found.items():
                if "enum" in schema:
                    schema["enum"] = list(dict.fromkeys(properties.get(name, {}).get("enum", []) + schema["enum"]))
                properties[name] = schema
        return {"type": "object", "properties": properties, "required": required}


def _compact(schema: Json) -> Json:
    """Definitions cost the agent on every turn, and the API names any limit that a value passes."""
    schema = schema.get("anyOf", [{}])[0] | schema  # Optional values are "this or null".
    kept = {key: schema[key] for key in _WORTH_TOKENS if key in schema}
    if "items" in schema:
        kept["items"] = _compact(schema["items"])
    if "properties" in schema:
        kept["properties"] = {name: _compact(one) for name, one in schema["properties"].items()}
    return kept


def _claimed(action: str) -> Route:
    return Route("POST", f"/taches/{{id_tache}}/{action}", by_claim=True)


CLAIM = Route("POST", "/claims", in_session=True)
HEARTBEAT = _claimed("heartbeat")
ENDINGS = FINISH, RELEASE, PAUSE = _claimed("done"), _claimed("release"), _claimed("pause")
READY = Route("GET", "/taches/ready", in_session=True)

TOOLS = {
    "ready": Tool("List the taches that you can claim now, and those that you hold.", {"": READY}),
    "claim": Tool("Take the next tache, with its brief. Then call finish or hand_back.", {"": CLAIM}),
    "finish": Tool("Mark your claimed tache done.", {"": FINISH}),
    "hand_back": Tool(
        "Give up your claimed tache: release (note) requeues it, pause (question) asks the operator.",
        {"release": RELEASE, "pause": PAUSE},
    ),
    "record": Tool(
        "On your claimed id_tache: note (text) for a successor, iteration (reason, action, observation, test_result),"
        " reserve_spend (provider) before a paid call, settle_spend (id_attempt) after it."
        " On an id_travail: decision (rationale), discovery (finding, source).",
        {
            "note": _claimed("notes"),
            "iteration": _claimed("iterations"),
            "reserve_spend": _claimed("spend"),
            "settle_spend": _claimed("spend/{id_attempt}"),
            "decision": Route("POST", "/travaux/{id_travail}/decisions"),
            "discovery": Route("POST", "/travaux/{id_travail}/discoveries"),
        },
    ),
    "show": Tool(
        "Read one thing in full. why_not_ready takes id_tache, and receipt id_handover.",
        {
            "tache": Route("GET", "/taches/{id_tache}"),
            "travail": Route("GET", "/travaux/{id_travail}"),
            "chantier": Route("GET", "/chantiers/{chantier}"),
            "why_not_ready": Route("GET", "/taches/{id_tache}/why", in_session=True),
            "receipt": Route("GET", "/handovers/{id_handover}/receipt"),
        },
    ),
    "search": Tool(
        "List or search. to_review is what awaits your verdict; qa_runs takes id_travail.",
        {
            **{kind: Route("GET", f"/{kind}") for kind in ("taches", "travaux", "chantiers", "agents")},
            "to_review": Route("GET", "/qa/waiting"),
            "qa_runs": Route("GET", "/travaux/{id_travail}/qa"),
        },
    ),
    "context": Tool(
        "lock reads a chantier and keeps other sessions off its taches, until unlock. Claims need no lock.",
        {
            "lock": Route("POST", "/chantiers/{chantier}/context", in_session=True),
            "unlock": Route("POST", "/chantiers/{chantier}/unlock", in_session=True),
        },
    ),
    "create_chantier": Tool(
        "Create a chantier with its first travail and taches. Codenames are kebab-case.",
        {"": Route("POST", "/chantiers")},
    ),
    "add": Tool(
        "Add a tache (id_travail, title), a travail (chantier, codename, title, taches), the bis that resolves a paused"
        " id_travail, or a team member (chantier, agent_codename, role).",
        {
            "tache": Route("POST", "/taches"),
            "travail": Route("POST", "/chantiers/{chantier}/travaux"),
            "bis": Route("POST", "/travaux/{id_travail}/bis"),
            "member": Route("POST", "/chantiers/{chantier}/team"),
        },
    ),
    "update": Tool(
        "Edit fields, pause a travail, cancel an unclaimed tache, or start a chantier.",
        {
            "tache": Route("PATCH", "/taches/{id_tache}"),
            "travail": Route("PATCH", "/travaux/{id_travail}"),
            "chantier": Route("PATCH", "/chantiers/{chantier}"),
            "start": Route("POST", "/chantiers/{chantier}/start"),
        },
    ),
    "verdict": Tool(
        "Pass or fail a travail, as a validation member.", {"": Route("POST", "/travaux/{id_travail}/verdict")}
    ),
}
