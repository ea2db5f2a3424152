"""The page while its server, or the way to it, fails."""

import re

import pytest
from browser import opened, showing, simulating, tree
from changer import id_in
from playwright.sync_api import expect

SETTINGS = "changes: {approval: operator, unverified_platforms: [eos]}"
AWAY = re.compile(r"The server has been away since (\d\d:\d\d:\d\d) UTC: .* This page keeps trying\.")
API = "**/api/*"


def proxy_says(status):
    return lambda route: route.fulfill(status=status, content_type="text/html", body="<h1>nginx</h1>")


@pytest.fixture
def tab(program, chromium):
    with showing(chromium, program, tree(5), SETTINGS) as tab:
        tab.trouble = tab.page.locator("#trouble")
        yield tab


def test_no_outage_signs_out_or_takes_away_what_is_shown(tab):
    page, counts = tab.page, tab.view("Health").locator(".counts")
    page.clock.install()
    tab.sign_in(tab.program.token("amy"))
    expect(counts).to_have_text("5 of 5 devices answered")
    page.get_by_label("Devices", exact=True).focus()
    since = set()
    for fault, words in [
        (proxy_says(502), "HTTP 502"),
        (proxy_says(503), "HTTP 503"),
        (proxy_says(504), "HTTP 504"),
        (proxy_says(200), "something else answered in its place"),
        (lambda route: route.abort("connectionreset"), "the connection failed"),
    ]:
        page.route(API, fault)
        expect(tab.trouble).to_contain_text(words)
        since.add(AWAY.fullmatch(tab.trouble.inner_text())[1])
    with page.expect_request(API):
        page.route(API, lambda route: None)
    tab.photograph("away")
    for _ in range(50):
        if "no answer came in 15 s" in tab.trouble.inner_text():
            break
        page.clock.fast_forward("00:16")
    expect(tab.trouble).to_contain_text("no answer came in 15 s")
    assert len(since) == 1
    expect(counts).to_be_visible()

    page.unroute_all(behavior="ignoreErrors")
    expect(tab.trouble).to_be_hidden()
    expect(page.get_by_label("Devices", exact=True)).to_be_focused()

    tab.program.run("token", "revoke", "amy")
    expect(page.get_by_role("alert")).to_contain_text("this token is revoked")
    assert "answered" not in page.content()


def test_a_sign_in_and_a_reload_wait_for_the_server(tab):
    page = tab.page
    for begin in (lambda: tab.sign_in(tab.program.token("amy")), page.reload):
        page.route(API, proxy_says(502))
        begin()
        expect(tab.trouble).to_have_text(AWAY)
        expect(tab.trouble).to_contain_text("Your token is kept")
        expect(page.get_by_label("Your token")).to_be_hidden()
        page.unroute(API)
        expect(tab.view("Health").locator(".counts")).to_have_text("5 of 5 devices answered")
        expect(tab.trouble).to_be_hidden()


def test_a_server_that_was_killed_is_found_again_and_the_reading_is_made_up_for(program, chromium):
    with (
        simulating(program, tree(5), "", {}),
        program.serving() as server,
        opened(chromium, program, server.url) as tab,
    ):
        tab.sign_in(program.token("amy"))
        health = tab.view("Health")
        expect(health.locator(".counts")).to_have_text("5 of 5 devices answered")
        server.kill()
        expect(tab.page.locator("#trouble")).to_have_text(AWAY)
        tab.page.get_by_label("Devices", exact=True).fill("dist*")
        tab.button("Read now").click()
        expect(health.get_by_role("status")).to_contain_text("They are read once it is back")
        expect(health.locator(".when")).to_contain_text("all · read at")
        with program.serving(address=server.url.removeprefix("http://")):
            expect(health.locator(".counts")).to_have_text("2 of 2 devices answered")
            expect(tab.page.locator("#trouble")).to_be_hidden()


def test_a_reading_that_is_always_cut_short_is_not_tried_for_ever(tab):
    tab.page.route("**/api/health", lambda route: route.fulfill(body='{"done":1,"total":5}\n{"answer":{"cov'))
    tab.sign_in(tab.program.token("amy"))
    expect(tab.view("Health").get_by_role("status")).to_have_text(
        "The devices were not read: the server was away (its answer was cut short)."
    )
    tab.wait_for_polls()
    assert sum(it.endswith("/api/health") for it in tab.requests) == 3


def test_an_approval_whose_answer_was_lost_is_neither_called_failed_nor_done(tab):
    page = tab.page
    preview = ["preview-config-change", "--device=dist1", "--commands=ntp server 10.9.0.9"]
    change = id_in(tab.program.run(*preview))
    tab.sign_in(tab.program.token("bob", "--role", "approve"), "#activity")
    expect(page.get_by_role("link", name="Changes")).to_contain_text("1 waiting")
    card = tab.go_to("Changes").locator(f"[data-id='{change}']")

    def lose_the_answer(route):
        route.fetch()
        route.fulfill(status=502)

    page.route("**/api/changes", proxy_says(502))
    page.route("**/api/approve", lose_the_answer)
    expect(tab.trouble).to_have_text(AWAY)
    card.get_by_role("button", name="Approve").click()
    card.get_by_role("button", name=f"Approve {change}").click()
    expect(card.get_by_role("status")).to_contain_text("your decision may or may not have been recorded")
    expect(card.locator(".error li, span.error")).to_have_count(0)
    tab.photograph("answer-lost")

    page.unroute("**/api/changes")
    expect(card).to_contain_text("Approved by bob")
    expect(card).not_to_contain_text("may or may not")
    expect(card.get_by_role("button", name="Reject")).to_be_focused()
