"""`synedre mcp`: the tools over stdio. While it lives, it renews the claims that it took."""

import asyncio
import json
from contextlib import suppress
from typing import Any, NamedTuple

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from synedre import __version__
from synedre.client import tools
from synedre.client.connection import Connection
from synedre.client.tools import TOOLS, Json, Route
from synedre.errors import Kind, Refusal, not_found

INSTRUCTIONS = (
    "Synedre is the work ledger: a chantier (project) holds travaux (work packages), which hold taches (tasks)."
    " Claim a tache, do it, record notes on the way, and finish it with evidence."
    " This server keeps your claims alive and supplies their tokens."
)
_LONGEST_PAUSE = 60  # Seconds between two renewals.
_RENEWALS_PER_LEASE = 4


class Held(NamedTuple):
    token: str
    renewal: "asyncio.Task[None]"


class AgentSession:
    def __init__(self, session: str) -> None:
        self._session = session
        self._held: dict[str, Held] = {}  # By tache.

    async def list_tools(self, _context: Any, _params: Any) -> types.ListToolsResult:
        """If the ledger is away the tools are still offered, with looser schemas, and work once it is back."""
        openapi = None
        with suppress(Refusal):
            openapi = await _request("GET", "/openapi.json", timeout=5)
        described = [
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.input_schema(openapi),
                annotations=types.ToolAnnotations(read_only_hint=True) if tool.only_reads else None,
            )
            for name, tool in TOOLS.items()
        ]
        return types.ListToolsResult(tools=described)

    async def call_tool(self, _context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = dict(params.arguments or {})
        try:
            if params.name not in TOOLS:
                raise not_found(f"The tools are: {', '.join(TOOLS)}.")
            answer = await self._call(TOOLS[params.name].pick(arguments.pop("kind", None)), arguments)
        except Refusal as refusal:
            return types.CallToolResult(content=[types.TextContent(text=f"{refusal.code}: {refusal}")], is_error=True)
        text = json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
        return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=answer)

    async def _call(self, route: Route, arguments: Json) -> Json:
        tache = str(arguments.get("id_tache"))
        if route.in_session:
            arguments["session"] = self._session
        if route.by_claim and not arguments.get("claim"):
            if tache not in self._held:
                raise Refusal("CLAIM_UNKNOWN", f"No claim on id_tache {tache} was taken here. Give its `claim` token.")
            arguments["claim"] = self._held[tache].token
        answer: Json = await _request(*route.request(arguments))
        if route == tools.CLAIM and answer["claim"]:
            self._hold(str(answer["tache"]["id_tache"]), answer["claim"], arguments.get("ttl_seconds"))
        elif route in tools.ENDINGS and tache in self._held:
            self._held[tache].renewal.cancel()  # The token stays, so that a finish can be repeated.
        elif route == tools.READY:
            answer["held"] = [int(key) for key, held in self._held.items() if not held.renewal.done()]
        return answer

    def _hold(self, tache: str, token: str, ttl: int | None) -> None:
        pause = min(ttl / _RENEWALS_PER_LEASE, _LONGEST_PAUSE) if ttl else _LONGEST_PAUSE
        self._held[tache] = Held(token, asyncio.create_task(_renew(tache, token, pause)))


async def _renew(tache: str, token: str, pause: float) -> None:
    """Until the ledger says that the claim is over. An outage, or a token being replaced, is waited out."""
    while True:
        await asyncio.sleep(pause)
        try:
            await _request(*tools.HEARTBEAT.request({"id_tache": tache, "claim": token}))
        except Refusal as refusal:
            if refusal.kind not in (Kind.UNAVAILABLE, Kind.UNAUTHENTICATED):
                return


async def _request(*request: Any, **options: Any) -> Any:
    return await asyncio.to_thread(Connection.find().request, *request, **options)


async def serve(session: str) -> None:
    agent = AgentSession(session)
    server: Server[Any] = Server(
        "synedre",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=agent.list_tools,
        on_call_tool=agent.call_tool,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
