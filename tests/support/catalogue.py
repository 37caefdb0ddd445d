"""Keeps the French catalogue in step with the source and with Unfold, which ships none. `make messages` runs it."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
CATALOGUE = ROOT / "synedre/locale/fr/LC_MESSAGES/django.po"
COMPILED = CATALOGUE.with_suffix(".mo")

_DJANGO, _UNFOLD = (Path(find_spec(name).origin).parent for name in ("django", "unfold"))
_SOURCES = [*(ROOT / name for name in ("synedre", "chantiers", "continuity", "inbox", "templates")), _UNFOLD]
_NOT_SOURCE = shutil.ignore_patterns("__pycache__", "contrib", "locale", "migrations", "static")
_ALREADY_TRANSLATED = [
    _DJANGO / part / "locale/fr/LC_MESSAGES/django.po" for part in ("conf", "contrib/admin", "contrib/auth")
]


def run(*command, text=None, **options):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True, **options).stdout


def merged():
    """The catalogue, with an entry for every message that is now in use and for no other."""
    with TemporaryDirectory() as folder:
        (Path(folder) / "locale").mkdir()
        for source in _SOURCES:
            # Copies, because makemessages writes beside what it reads.
            shutil.copytree(source, Path(folder, source.name), ignore=_NOT_SOURCE)
        without_settings = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        run(sys.executable, "-m", "django", "makemessages", "-l", "fr", "--keep-pot", cwd=folder, env=without_settings)
        excluded = [f"--exclude-file={path}" for path in _ALREADY_TRANSLATED]
        template = run("xgettext", *excluded, "--output=-", Path(folder, "locale/django.pot"))
    both = run("msgmerge", "--quiet", "--no-fuzzy-matching", CATALOGUE, "-", text=template)
    tidy = run("msgattrib", "--no-obsolete", "--no-location", "--no-wrap", "--sort-output", text=both)
    return re.sub(r'"(POT-Creation-Date|Report-Msgid-Bugs-To).*\n', "", tidy)


def untranslated(catalogue):
    return run("msgattrib", "--untranslated", "--no-wrap", text=catalogue)


def compile_to(path):
    run("msgfmt", "--check-format", f"--output-file={path}", CATALOGUE)


if __name__ == "__main__":
    CATALOGUE.write_text(merged(), encoding="utf-8")
    compile_to(COMPILED)
    if missing := untranslated(CATALOGUE.read_text(encoding="utf-8")):
        sys.exit(f"{missing}\nTranslate these in {CATALOGUE.relative_to(ROOT)}, then run `make messages` again.")
