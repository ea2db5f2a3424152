"""The page's activity: its rows, its filters and its pages."""

import datetime
import json

import pytest
from browser import MARKUP, showing, tree
from playwright.sync_api import expect

START = datetime.datetime(2026, 1, 1)


@pytest.fixture
def tab(program, chromium):
    with showing(chromium, program, tree(8), ports={"access3": None}) as tab:
        tab.token = program.token("cat", "--role", "approve")
        yield tab


def open_activity(tab):
    tab.sign_in(tab.token, "#activity")
    expect(tab.page.locator(".call").first).to_be_visible()
    return tab.page.locator(".call")


def search(tab, device="", person=""):
    tab.page.get_by_label("Device", exact=True).fill(device)
    tab.page.get_by_label("Person").fill(person)
    tab.page.get_by_label("Person").press("Enter")


def record(second, call, who, event, **more):
    """As 0.1.0 wrote them."""
    time = f"{START + datetime.timedelta(seconds=second):%FT%T}.000Z"
    return {
        "time": time,
        "call": call,
        "who": who,
        "client": "cli",
        "tool": "run_show",
        "event": event,
    } | more


def exchange(second, call, who, device, **more):
    return [
        record(second, call, who, it, device=device, command="show x", **more) for it in ("sent", "answered")
    ]


def set_aside(tab, number, records):
    with (tab.program.folder / f"state/audit-20260101T00000{number}.000000000Z.jsonl").open("w") as file:
        file.writelines(json.dumps(it) + "\n" for it in records)


def short_calls(seconds):
    for second in seconds:
        call, who = f"short{second}", ("amy", "bob")[second % 2]
        yield record(second, call, who, "called", detail=f"number {second}.")
        yield from exchange(second, call, who, "core")


def test_a_call_is_one_row_and_only_a_real_failure_is_red(tab):
    tab.program.run("get-state", "--target=access0,access1,access2", "--table=interfaces")
    tab.program.show("dist0,access3")
    tab.program.show("core", f"reload {MARKUP}")
    rows = open_activity(tab)
    expect(rows.nth(0).locator(".outcome .bad")).to_have_text("refused")
    expect(rows.nth(0)).to_contain_text(MARKUP)
    expect(rows.nth(1).locator(".outcome .state")).to_have_text(["1 failed", "1 answered"])
    expect(rows.nth(1).locator(".gist")).to_have_text("access3: show version: connection refused")
    expect(rows.nth(2).locator(".outcome .state")).to_have_text(["3 answered"])
    rows.nth(2).locator("summary").first.click()
    rows.nth(2).locator(".of-device summary", has_text="access1").click()
    expect(rows.nth(2).locator(".step", has_text="did without")).to_contain_text("show interface | json")
    expect(rows.nth(2).locator(".error, .bad, .wary")).to_have_count(0)
    tab.photograph("activity")

    for device, others in (("access0", "access1, access2"), ("access2", "access0, access1")):
        search(tab, device)
        expect(rows.locator(".devices")).to_have_text([f"{device}, {others}"])
    search(tab, "nowhere")
    expect(tab.page.locator("#searched")).to_have_text(
        "No device that you may see is called “nowhere”. The whole audit log has no such call."
    )
    tab.button("Clear").click()
    expect(rows).to_have_count(4)


def test_pages_reach_the_start_of_the_log_and_a_long_call_pushes_nothing_out(tab):
    # It spans two files and several requests, and other calls come in between.
    def long_call(devices):
        for device in devices:
            yield from exchange(50, "long", "dan", f"leaf{device}", detail="x" * 6000)

    first = [
        *short_calls(range(40)),
        record(40, "long", "dan", "called", detail="leaf*"),
        *long_call(range(500)),
    ]
    set_aside(tab, 1, first)
    set_aside(
        tab, 2, [*short_calls(range(51, 60)), *long_call(range(500, 1000)), *short_calls(range(60, 70))]
    )
    rows, searched = open_activity(tab), tab.page.locator("#searched")
    expect(searched).to_contain_text("The audit log goes further back")
    expect(rows.filter(has_text="dan").locator(".outcome")).to_have_text("1,000 answered")
    shown = rows.count()
    tab.button("Show older calls").click()
    expect(searched).to_have_text("This is the start of the audit log.")
    expect(rows.nth(shown).locator("summary").first).to_be_focused()
    numbers = [f"number {it}." for it in reversed([*range(40), *range(51, 70)])]
    expect(rows.filter(has_text="number")).to_contain_text(numbers)
    expect(rows).to_have_count(61)

    for device in ("leaf3", "leaf999"):
        search(tab, device)
        expect(rows.locator(".devices")).to_contain_text([f"1,000 devices: {device}, leaf0"])
        expect(rows).to_have_count(1)
    search(tab, "core", "Amy")
    expect(searched).to_have_text("This is the start of the audit log.")
    expect(rows.locator(".who")).to_have_text(["amy cli"] * 29)


def test_a_search_of_a_long_log_stops_says_so_and_can_go_on(tab):
    set_aside(tab, 1, short_calls(range(2)))
    set_aside(
        tab, 2, (record(60, "long", "dan", "sent", device="core", detail="x" * 100_000) for _ in range(1450))
    )
    rows = open_activity(tab)
    search(tab, person="amy")
    expect(rows).to_have_count(0)
    expect(tab.page.locator("#searched")).to_contain_text("The search stopped early, at 2026-01-01 00:01 UTC")
    tab.button("Search further back").click()
    expect(rows).to_contain_text(["number 0."])


def test_a_log_that_was_moved_is_not_said_to_start_there(tab):
    set_aside(tab, 1, short_calls(range(70)))
    open_activity(tab).first.locator("summary").first.click()
    expect(tab.page.locator("#searched")).to_contain_text("The audit log goes further back")
    for file in (tab.program.folder / "state").glob("audit-*.jsonl"):
        file.unlink()
    tab.button("Show older calls").click()
    expect(tab.page.locator("#searched")).to_contain_text("The audit log was moved or trimmed")


def test_newer_calls_move_nothing_that_is_being_read(tab):
    page = tab.page
    set_aside(tab, 1, short_calls(range(70)))
    rows = open_activity(tab)
    tab.program.show("dist0", "show clock")
    expect(rows.first).to_contain_text("show clock")

    tab.button("Show older calls").click()
    row = rows.filter(has_text="number 20.")
    row.locator("summary").first.click()
    row.locator(".of-device summary").click()
    page.get_by_label("Person").fill("half-typed")
    row.locator(".of-device summary").focus()
    selected, place, count = tab.select(row.locator(".step")), row.bounding_box(), rows.count()
    tab.program.show("dist1")
    expect(tab.button("Show 1 newer call")).to_be_attached()
    tab.wait_for_polls()
    assert (tab.selection(), row.bounding_box(), rows.count()) == (selected, place, count)
    expect(row.locator(".of-device summary")).to_be_focused()
    expect(page.get_by_label("Person")).to_have_value("half-typed")

    tab.button("Show 1 newer call").click()
    expect(rows.first).to_contain_text("dist1")
    expect(page.get_by_role("heading", name="Calls")).to_be_focused()
    expect(row.locator(".step")).to_be_visible()
