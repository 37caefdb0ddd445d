import gettext
import io

from tests.support import catalogue
from tests.support.admin import text_of
from tests.support.ledger import build


def test_every_message_is_translated():
    assert catalogue.untranslated(catalogue.merged()) == "", "Run `make messages`."


def test_the_compiled_catalogue_is_current(tmp_path):
    def messages(path):
        return gettext.GNUTranslations(io.BytesIO(path.read_bytes()))._catalog

    catalogue.compile_to(tmp_path / "django.mo")

    assert messages(catalogue.COMPILED) == messages(tmp_path / "django.mo"), "Run `make messages`."


def test_the_browser_chooses_the_language(operator):
    build()

    def page(language):
        return text_of(operator.get("/admin/chantiers/tache/", headers={"Accept-Language": language}))

    assert all(words in page("fr-CH,fr;q=0.9") for words in ("Accueil", "À faire", "Filtres"))
    assert all(words in page("de") for words in ("Home", "To do", "Filters"))
