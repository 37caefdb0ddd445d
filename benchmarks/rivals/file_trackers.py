"""Task Master and Backlog.md, which keep their tasks in files and are used by command."""

import itertools
import json
from pathlib import Path

from benchmarks.measure import Work, run
from benchmarks.rivals.packages import Packages

_DESCRIPTION = "Do this with care. " * 10


def task_master(packages: Packages, folder: Path, size: int) -> tuple[Work, Work]:
    """Its commands for the next task, and for finishing one."""
    fields = {
        "description": _DESCRIPTION,
        "status": "pending",
        "priority": "medium",
        "dependencies": [],
        "subtasks": [],
    }
    tasks = [{"id": number, "title": f"Task {number}", **fields} for number in range(1, size + 1)]
    (folder / ".taskmaster/tasks").mkdir(parents=True)
    (folder / ".taskmaster/tasks/tasks.json").write_text(json.dumps({"master": {"tasks": tasks, "metadata": {}}}))
    (folder / ".taskmaster/config.json").write_text(json.dumps({"global": {"anonymousTelemetry": False}}))
    program = packages.modules("task-master-ai") / ".bin/task-master"
    numbers = itertools.count(1)

    def command(*words: object) -> str:
        return run([program, *words], cwd=folder, env=packages.environment(folder))

    return lambda: command("next"), lambda: command("set-status", f"--id={next(numbers)}", "--status=done")


def backlog(packages: Packages, folder: Path, size: int) -> tuple[Work, Work]:
    """Its commands for listing tasks, and for finishing one."""
    tasks = folder / "backlog/tasks"
    tasks.mkdir(parents=True)
    (folder / "backlog/config.yml").write_text(
        'project_name: "Bench"\nstatuses: ["To Do", "In Progress", "Done"]\n'
        "remote_operations: false\ncheck_active_branches: false\nauto_commit: false\n"
    )
    for number in range(1, size + 1):
        head = f"id: TASK-{number}\ntitle: Task {number}\nstatus: To Do\ncreated_date: '2026-01-01'"
        (tasks / f"task-{number} - Task-{number}.md").write_text(f"---\n{head}\n---\n\n{_DESCRIPTION}\n")
    run(["git", "init", "--quiet"], cwd=folder)
    program = packages.modules("backlog.md") / ".bin/backlog"
    numbers = itertools.count(1)

    def command(*words: object) -> str:
        return run([program, "task", *words, "--plain"], cwd=folder, env=packages.environment(folder))

    return lambda: command("list", "--status", "To Do"), lambda: command("edit", next(numbers), "--status", "Done")
