"""DBOS's side of `handovers.py`, run by an interpreter that has DBOS. Each line of input is a count to time."""

import json
import os
import sys
import time

from dbos import DBOS


@DBOS.step()
def step(number: int) -> int:
    return number + 1


@DBOS.workflow()
def five_steps(number: int) -> int:
    for _ in range(5):
        number = step(number)
    return number


def main(database_url: str) -> None:
    DBOS(config={"name": "bench", "system_database_url": database_url, "log_level": "ERROR", "enable_otlp": False})
    DBOS.launch()
    for line in sys.stdin:
        started, cpu_started = time.perf_counter(), time.process_time()
        for number in range(int(line)):
            assert five_steps(number) == number + 5
        print(json.dumps([time.perf_counter() - started, time.process_time() - cpu_started]), flush=True)
    DBOS.destroy()


if __name__ == "__main__":
    main(os.environ["DATABASE_URL"])
