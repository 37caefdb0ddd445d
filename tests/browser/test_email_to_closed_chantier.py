"""The operator's whole job, with nothing but the admin."""

from playwright.sync_api import expect

from chantiers.models import Chantier
from inbox.models import Email
from tests.support.mail import PDF, mail

PLAN = "version: 2\nchecks:\n  - {name: The shop answers, command: smoke}"


def press(scope, name):
    scope.locator(".sy-button", has_text=name).first.click()


def follow(page, control):
    """Wait for the page that a click leads to, which a reload would otherwise cut short."""
    with page.expect_navigation():
        control.click()


def reload_until(page, locator, eventually):
    eventually(lambda: page.reload() and locator.is_visible())


def finish_every_tache(page):
    follow(page, page.get_by_role("link", name="Board"))
    waiting = page.get_by_role("region", name="To do").get_by_role("article")
    expect(waiting.first).to_be_visible()
    for left in reversed(range(waiting.count())):
        waiting.first.get_by_label("Move").click()
        press(waiting.first, "Done")
        expect(waiting).to_have_count(left)
    follow(page, page.get_by_role("link", name="Overview"))


def give_verdict(page, verdict, eventually, findings=None):
    reload_until(page, page.get_by_text("Awaits a verdict"), eventually)
    follow(page, page.locator(".sy-button", has_text=verdict).first)
    if findings:
        page.get_by_label("Findings").fill(findings)
    follow(page, page.get_by_role("button", name=verdict))


def test_an_email_becomes_a_closed_chantier(open_page, clamd, worker, configure, eventually):
    configure("{version: 1, auto_explode: {enabled: true}, qa: {commands: {smoke: {command: [echo, fine]}}}}")
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto("/admin/inbox/email/")
    press(page, "Upload mail")
    message = mail("The basket empties itself", files={"screen.pdf": PDF})
    page.get_by_label("Files").set_input_files({"name": "a.eml", "mimeType": "message/rfc822", "buffer": message})
    page.get_by_role("button", name="Upload mail").click()
    page.get_by_role("link", name="The basket empties itself").click()
    press(page, "Open a chantier")

    expect(page.locator("[data-step='0b']")).to_contain_text("Clean screen.pdf")
    page.get_by_label("Deliverables").fill("- Keep baskets for a week")
    page.get_by_label("developer", exact=True).select_option("production")
    page.get_by_label("reviewer", exact=True).select_option("validation")
    page.get_by_label("Preprod test plan").fill("version: 2\nchecks: nothing")
    page.get_by_label("Ship command").fill("./ship shop")
    press(page, "Create the chantier")
    expect(page.locator(".errors")).to_have_count(2)
    expect(page.get_by_label("Objective")).to_be_focused()
    page.get_by_label("Objective").fill("Baskets keep their items.")
    page.get_by_label("Preprod test plan").fill(PLAN)
    press(page, "Create the chantier")
    expect(page.get_by_text("Not ready to ship.")).to_be_visible()

    finish_every_tache(page)
    give_verdict(page, "Pass", eventually)
    reload_until(page, page.locator("summary", has_text="Keep baskets for a week"), eventually)
    follow(page, page.locator(".sy-button", has_text="Start").first)

    finish_every_tache(page)
    give_verdict(page, "Fail", eventually, "Guests still lose theirs")
    finish_every_tache(page)
    give_verdict(page, "Pass", eventually)

    banner = page.locator(".sy-ship", has_text="READY TO SHIP")
    reload_until(page, banner, eventually)
    expect(page.locator("li", has_text="The shop answers").get_by_label("Passed")).to_be_visible()
    press(banner, "Copy")
    expect(banner).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "./ship shop"
    press(banner, "Close")
    page.get_by_role("button", name="Close", exact=True).click()
    expect(page.get_by_text("Resolved", exact=True)).to_be_visible()
    assert (Chantier.objects.get().status, Email.objects.get().status) == ("done", "resolved")
