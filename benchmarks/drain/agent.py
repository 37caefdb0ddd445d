"""One scripted agent, as a process: it claims and finishes taches over HTTP, and logs each answer that it gets.

It may kill itself while it holds a claim. It ends by itself at its deadline.
"""

import http.client
import json
import os
import random
import signal
import sys
import time
from pathlib import Path
from typing import Any


class Agent:
    def __init__(self, orders: dict[str, Any]) -> None:
        self.orders = orders
        self.session = orders["session"]
        self.dice = random.Random(self.session)
        self.log = Path(orders["log"]).open("a", buffering=1)  # noqa: SIM115
        self.connections = [http.client.HTTPConnection("127.0.0.1", port, timeout=60) for port in orders["ports"]]

    def work(self) -> None:
        for turn in range(10**6):
            request = {"session": self.session, "ttl_seconds": self.orders["ttl"]}
            taken = self.post("claims", request, {"Idempotency-Key": f"{self.session}-{turn}"})
            if not taken.get("claim"):
                time.sleep(self.dice.uniform(0.05, 0.3))
                continue
            id_tache = taken["tache"]["id_tache"]
            self.record("claimed", id_tache=id_tache, token=taken["claim"])
            if self.dice.random() < self.orders["mortality"]:
                os.kill(os.getpid(), signal.SIGKILL)
            time.sleep(self.dice.uniform(0, 0.02))
            if "error" not in self.post(f"taches/{id_tache}/done", {"claim": taken["claim"], "evidence": self.session}):
                self.record("finished", id_tache=id_tache, token=taken["claim"])

    def post(self, path: str, body: object, headers: dict[str, str] | None = None) -> dict[str, Any]:
        """Repeat a request, on any server, until one answers other than with a 503."""
        headers = {
            "Authorization": f"Bearer {self.orders['token']}",
            "Content-Type": "application/json",
            **(headers or {}),
        }
        while time.time() < self.orders["deadline"]:
            connection = self.dice.choice(self.connections)
            try:
                connection.request("POST", f"/api/v1/{path}", json.dumps(body).encode(), headers)
                response = connection.getresponse()
                content = response.read()
            except (OSError, http.client.HTTPException):
                connection.close()
            else:
                if response.status >= 400:
                    self.record("refused", status=response.status, body=content.decode()[:2000])
                if response.status < 500:
                    answer: dict[str, Any] = json.loads(content)
                    return answer
            time.sleep(0.1)
        sys.exit()

    def record(self, event: str, **facts: object) -> None:
        self.log.write(json.dumps({"event": event, **facts}) + "\n")


if __name__ == "__main__":
    Agent(json.load(sys.stdin)).work()
