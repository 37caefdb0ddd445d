from playwright.sync_api import expect


def test_home_opens(page):
    page.goto("/admin/")
    expect(page.get_by_text("Nothing needs you right now.")).to_be_visible()
    page.goto("/admin/auth/user/")
    expect(page.get_by_role("heading", name="Users")).to_be_visible()
