"""Health, the picture and the timeline on the page, for simulated networks of each size."""

import re
import socket

import pytest
from browser import MARKUP, NEIGHBOUR, PHONE, SCREENSHOTS, opened, showing, tree, troubled
from playwright.sync_api import expect

BACKWARDS = "\u202e"


def test_the_demo_shows_its_faults_its_picture_and_a_path(program, chromium):
    del program.environment["NETSEXTANT_CONFIG"]
    with program.serving("--demo") as server, opened(chromium, program, server.url) as tab:
        page = tab.page
        tab.sign_in(server.stderr.readline().split()[-1])
        health = tab.view("Health")
        expect(health.locator(".counts")).to_have_text("8 of 8 devices answered")
        expect(health.locator(".verdict")).to_contain_text("Not checked: optics on core1")
        expect(health.locator(".when")).to_have_text(re.compile(r"all · read at \d\d:\d\d:\d\d UTC"))
        finding = health.locator(".finding").first
        expect(finding).to_contain_text("criticallink down: leaf2 Ethernet2 - spine1 Ethernet1/4")
        expect(finding).to_contain_text("leaf2: BGP peer 10.0.0.16 (spine1) is idle")
        expect(finding).to_contain_text("Next: run_show target=leaf2")
        tab.photograph("8-health")

        expect(tab.go_to("Timeline").locator(".group").first).to_contain_text("BGP-5-ADJCHANGE")
        tab.photograph("8-timeline")

        topology = tab.go_to("Topology")
        picture = topology.locator(".picture")
        expect(picture).to_contain_text("spine1")
        page.get_by_label("Path to mark").fill("10.40.0.15 10.20.30.7")
        page.get_by_label("Path to mark").press("Enter")
        expect(topology.locator(".when")).to_contain_text("path 10.40.0.15 10.20.30.7")
        expect(picture).to_contain_text("discard")
        expect(topology.locator("p:visible", has_text="to 10.20.30.7 fails.")).to_have_count(1)
        tab.photograph("8-topology")
        topology.get_by_text("The picture in words").click()
        expect(topology.locator("details p", has_text="leaf2 Ethernet2").first).to_be_visible()
        with page.expect_download() as download:
            tab.button("Download SVG").click()
        assert download.value.suggested_filename == "topology.svg"
        assert download.value.path().read_text().count("<svg") == 1

        page.set_viewport_size(PHONE)
        assert not picture.evaluate("it => it.scrollWidth > it.clientWidth")
        tab.button("Full size").click()
        assert picture.evaluate("it => it.scrollWidth > it.clientWidth")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

        page.get_by_label("Path to mark").fill("nonsense")
        tab.button("Read now").click()
        expect(topology.get_by_role("status")).to_contain_text("Below is the earlier reading")

        # Neither a poll nor a second look at a view reads the devices again.
        tab.go_to("Health")
        tab.wait_for_polls()
        assert sum(it.endswith("/api/health") for it in tab.requests) == 1
        expect(tab.go_to("Activity").locator(".call", has_text="check_health")).to_contain_text("8 answered")
        tab.photograph("8-activity")


# A thousand devices take a minute, and add nothing but their pictures.
@pytest.mark.parametrize("count", [60, 1000] if SCREENSHOTS else [80])
def test_a_large_network_is_folded_and_its_hostile_text_stays_text(program, chromium, count):
    devices = troubled(program, count)
    gone = [it["name"] for it in devices if it["os"] == "nxos"][:12]
    with showing(chromium, program, devices, ports=dict.fromkeys(gone)) as tab:
        expect.set_options(timeout=300_000)
        tab.sign_in(program.token("amy"))
        health = tab.view("Health")
        counts = f"{count - 12:,} of {count:,} devices answered, 12 did not answer"
        expect(health.locator(".coverage.wary .counts")).to_have_text(counts)
        expect(health.locator(".verdict")).to_contain_text("What was not read, above, was not checked")
        expect(health.locator(".finding").first).to_contain_text(MARKUP)
        tab.photograph(f"{count}-health")
        health.get_by_role("button", name="and 4 more").click()
        expect(health.locator(".coverage")).to_contain_text(f"{gone[-1]}: connection refused")
        expect(health).to_contain_text(re.compile(r"The first 5 of \d+ such findings are shown"))
        tab.button("Show more such findings").click()
        expect(health.locator(".finding").nth(5)).to_be_focused()

        timeline = tab.go_to("Timeline")
        expect(timeline.locator(".group").first).to_contain_text(MARKUP)
        tab.photograph(f"{count}-timeline")
        if count > 60:
            expect(timeline).to_contain_text(re.compile(r"The latest 30 of \d+ groups are shown"))

        topology = tab.go_to("Topology")
        expect(topology.locator(".counts")).to_have_text(counts)
        expect(topology.locator(".picture")).to_contain_text(NEIGHBOUR)
        tab.photograph(f"{count}-topology")

        row = tab.go_to("Activity").locator(".call", has_text="check_health")
        expect(row.locator(".outcome .state")).to_have_text(["12 failed", f"{count - 12} answered"])
        row.locator("summary").first.click()
        row.locator(".of-device summary").nth(12).click()
        expect(row).to_contain_text(f"15 of {count:,} devices are listed")
        tab.photograph(f"{count}-activity")
        assert tab.page.locator("main img, main script, svg svg").count() == 0


def test_a_view_in_which_nobody_answered_does_not_look_healthy(program, chromium):
    with showing(chromium, program, tree(3), ports={"core": None}) as tab:
        tab.sign_in(program.token("amy", "--scope", "core"))
        for name in ("Health", "Topology", "Timeline"):
            coverage = tab.go_to(name).locator(".coverage.bad")
            expect(coverage).to_contain_text("0 of 1 device answered, 1 did not answer")
            expect(coverage).to_contain_text("No device was read, so how they are now is unknown")
        tab.page.get_by_label("Devices", exact=True).fill(f"dist0{BACKWARDS}{MARKUP}")
        tab.button("Read now").click()
        expect(tab.view("Timeline").get_by_role("status")).to_contain_text("The devices were not read")
        assert BACKWARDS not in tab.page.locator("main").inner_text()
        tab.photograph("nobody-answered")


def test_a_slow_reading_shows_its_progress_and_is_not_cut_short(program, chromium):
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        showing(chromium, program, tree(3), ports={"core": silent.getsockname()[1]}) as tab,
    ):
        tab.page.clock.install()
        tab.sign_in(program.token("amy"))
        health = tab.view("Health")
        expect(health.locator(".working")).to_contain_text("2 of 3")
        tab.photograph("working")
        tab.page.clock.fast_forward("00:20")
        tab.button("Stop").focus()
        silent.close()
        expect(health.locator(".counts")).to_have_text("2 of 3 devices answered, 1 did not answer")
        expect(tab.button("Read now")).to_be_focused()
        assert sum(it.endswith("/api/health") for it in tab.requests) == 1


def test_it_works_by_keyboard_alone_and_shows_where_the_focus_is(program, chromium):
    with showing(chromium, program, tree(3)) as tab:
        page, keys = tab.page, tab.page.keyboard
        focused = page.locator(":focus")

        def tab_to(target, key="Tab"):
            expect(target).to_be_visible()
            for _ in range(20):
                keys.press(key)
                assert focused.evaluate("it => getComputedStyle(it).outlineStyle") == "solid"
                if target.evaluate("it => it === document.activeElement"):
                    return
            pytest.fail(f"{target} can't be reached")

        page.set_viewport_size(PHONE)
        page.goto(tab.url)
        expect(page.get_by_label("Your token")).to_be_focused()
        tab.photograph("sign-in")
        keys.type(program.token("amy") + "\n")
        expect(page.get_by_role("link", name="Health")).to_be_focused()
        expect(tab.view("Health").locator(".counts")).to_be_visible()
        tab_to(page.get_by_label("Devices", exact=True))
        keys.type("dist*\n")
        expect(tab.view("Health").locator(".counts")).to_have_text("2 of 2 devices answered")
        expect(page.get_by_label("Devices", exact=True)).to_be_focused()

        tab_to(page.get_by_role("link", name="Topology"), "Shift+Tab")
        keys.press("Enter")
        expect(tab.button("Full size")).to_have_attribute("aria-pressed", "true")
        tab_to(tab.button("Fit"))
        keys.press("Space")
        expect(tab.button("Fit")).to_have_attribute("aria-pressed", "true")
        tab_to(page.locator(".picture"))
        page.go_back()
        expect(page.get_by_role("link", name="Health")).to_be_focused()

        tab_to(page.get_by_role("link", name="Activity"))
        keys.press("Enter")
        tab_to(page.locator(".call > summary").first)
        keys.press("Enter")
        tab_to(page.locator(".of-device > summary").first)
        keys.press("Enter")
        tab_to(tab.button("Filter by dist0"))
        keys.press("Enter")
        expect(page.get_by_label("Device", exact=True)).to_be_focused()
        tab_to(tab.button("Sign out"), "Shift+Tab")
        keys.press("Enter")
        expect(page.get_by_label("Your token")).to_be_focused()
        assert "dist" not in page.content()
