"""The rollback on real FRR: with a reload that fails, beside other people's edits, and on a full disk."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest
from changer import DROP_PEER, holds, startup
from fabric import frr_conf
from routers import FOLDER, eventually, sh

RELOAD = "/usr/lib/frr/frr-reload.py"
THEIRS = "ip prefix-list AMY seq 5 permit 10.7.0.0/24"
HARMLESS = ["ip route 10.98.0.0/24 blackhole"]

# From FRR 10.4 a reload opens its log whether or not it is told to print, and --logfile names another.
AS_FROM_10_4 = """#!/usr/bin/python3
import argparse, os, sys
parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("--logfile", default="/var/log/frr/frr-reload.log")
known, rest = parser.parse_known_args()
if "--reload" in rest:
    open(known.logfile, "a")
os.execv("/dev/shm/real-reload", ["frr-reload.py", *rest])
"""
BROKEN = """#!/bin/sh
[ "$1" = --help ] || { echo "PermissionError: some other file" >&2; exit 1; }
"""


@contextlib.contextmanager
def reload_replaced(changer, name, script):
    sh(f"cp {RELOAD} {FOLDER}/real-reload")
    (FOLDER / "reload").write_text(script)
    (FOLDER / "reload").chmod(0o755)
    changer.on_router(name, f"mount --bind {FOLDER}/reload {RELOAD}")
    try:
        yield
    finally:
        changer.on_router(name, f"umount {RELOAD}")


@contextlib.contextmanager
def live(changer, name, lines, seconds=25):
    """Gives the id of a change that is live, and is not checked for so many seconds."""
    program = changer.program
    file = Path(program.environment["NETSEXTANT_CONFIG"])
    file.write_text(file.read_text().replace("settle_seconds: 8", f"settle_seconds: {seconds}"))
    preview = changer.preview(name, lines)
    command = [program.binary, "write-apply-previewed-config", "--preview-id", preview, "--confirm-minutes=1"]
    with subprocess.Popen(command, env=program.environment, stdout=subprocess.DEVNULL) as call:
        eventually(lambda: lines[-1] in changer.running(name))
        try:
            yield preview, call
        finally:
            call.kill()


def until_armed(changer):
    eventually(lambda: "is armed" in (changer.program.folder / "state/audit.jsonl").read_text())


def cancel(changer, preview):
    return changer.program.run("cancel-change", "--preview-id", preview)


@pytest.fixture
def saving(fabric):
    """Lets the account write p1's start-up configuration, with nothing in it that other tests saved."""
    file, text = FOLDER / "p1/etc/frr.conf", frr_conf(1)
    file.write_text(text)
    sh(f"chmod g+w {file.parent} {file}")
    yield
    file.write_text(text)


def save_by_hand(changer):
    changer.on_router("p1", 'vtysh -c "write memory"')
    assert DROP_PEER[1] in startup("p1")


def test_a_reload_that_opens_a_log_of_roots_still_rolls_back(changer):
    with reload_replaced(changer, "p1", AS_FROM_10_4):
        holds(changer.change("p1", DROP_PEER), "is reverted", "as it was before")


def test_nothing_goes_live_unless_this_account_can_run_the_rollback(changer):
    with reload_replaced(changer, "p1", BROKEN):
        outcome = changer.change("p1", DROP_PEER)
    holds(outcome, "is refused", "can't run the rollback", "PermissionError: some other file")
    assert "line 1" not in changer.program.run("audit")


def test_a_colleagues_edit_outlasts_the_rollback(changer, fabric):
    with live(changer, "p1", DROP_PEER) as (preview, _):
        until_armed(changer)
        fabric.configure("p1", THEIRS, "router bgp 65000", "neighbor 10.0.15.5 description amy")
        outcome = cancel(changer, preview)
    running = changer.running("p1")
    assert THEIRS in running and "description amy" in running and DROP_PEER[1] not in running
    holds(outcome, "is reverted", "someone else's edit, kept", f"+ {THEIRS}")
    assert "as it was before" not in outcome and "erased" not in outcome
    assert changer.on_router("p1", "grep -rls AMY /var/tmp; true") == ""
    fabric.configure("p1", f"no {THEIRS}", "router bgp 65000", "no neighbor 10.0.15.5 description")


def test_it_does_so_when_we_are_cut_off_and_dead_and_the_router_rolls_back_by_itself(changer, fabric):
    cut_off = "ip route 10.201.0.254/32 blackhole"
    with live(changer, "p6", [cut_off]) as (preview, call):
        call.kill()
        (lock,) = (changer.program.folder / "state/locks").iterdir()
        os.kill(int(lock.read_text()), signal.SIGKILL)
        # An edit in the first second or two would be taken for ours.
        sh("sleep 5")
        fabric.configure("p6", THEIRS)
        eventually(lambda: cut_off not in changer.running("p6"))
    assert THEIRS in changer.running("p6")
    outcome = changer.program.run("get-change", "--preview-id", preview)
    holds(outcome, "is reverted", "someone else's edit, kept", f"+ {cut_off}")
    fabric.configure("p6", f"no {THEIRS}")


def test_a_worker_that_was_cut_off_finds_the_edit_kept(changer, fabric):
    cut_off = "ip route 10.201.0.254/32 blackhole"
    with live(changer, "p6", [cut_off], seconds=8) as (preview, _):
        sh("sleep 5")
        fabric.configure("p6", THEIRS)
        outcome = changer.apply(preview)
    holds(outcome, "is reverted", "someone else's edit, kept")
    fabric.configure("p6", f"no {THEIRS}")


def test_an_edit_that_is_made_as_the_reload_starts_is_kept(changer, fabric):
    script = f"""#!/bin/sh
        case "$*" in *--reload*) vtysh -c "configure" -c "{THEIRS.replace("AMY", "AT$$")}" ;; esac
        exec /dev/shm/real-reload "$@"
    """
    with reload_replaced(changer, "p1", script):
        outcome = changer.change("p1", DROP_PEER)
    # One came with the proof that the account can roll back, and one with the rollback.
    added = [line for line in changer.running("p1").splitlines() if line.startswith("ip prefix-list AT")]
    fabric.configure("p1", *(f"no {line}" for line in added))
    assert len(added) == 2
    holds(outcome, "is reverted", "someone else's edit, kept", "+ ip prefix-list AT")


def test_an_edit_that_depends_on_the_change_takes_no_other_with_it(changer, fabric):
    with live(changer, "p1", ["router bgp 65000", "neighbor 10.5.0.99 remote-as 7"]) as (preview, _):
        until_armed(changer)
        fabric.configure("p1", THEIRS, "router bgp 65000", "neighbor 10.5.0.99 description amy")
        outcome = cancel(changer, preview)
    assert THEIRS in changer.running("p1")
    holds(outcome, "is reverted", "erased by the rollback", "+  neighbor 10.5.0.99 description amy")
    fabric.configure("p1", f"no {THEIRS}")


def test_what_one_reload_leaves_behind_is_taken_back_too(changer):
    with live(changer, "p1", ["router ospf", "area 1 stub no-summary"]) as (preview, _):
        until_armed(changer)
        holds(cancel(changer, preview), "is reverted", "as it was before")


def test_a_peer_that_the_change_deactivated_by_the_way_is_active_again(changer, fabric):
    router = "router bgp 65006"
    fabric.configure("p6", router, "bgp default ipv4-unicast")
    before = changer.running("p6")
    with live(changer, "p6", [router, "no bgp default ipv4-unicast"]) as (preview, _):
        until_armed(changer)
        outcome = cancel(changer, preview)
    after = changer.running("p6")
    fabric.configure("p6", router, "no bgp default ipv4-unicast")
    assert after == before
    holds(outcome, "is reverted", "as it was before")


def test_a_line_that_another_block_has_taken_is_still_refused(changer, fabric):
    outcome = changer.change("p3", ["vrf A", "vni 100", "exit-vrf", "vrf B", "vni 100", "exit-vrf"])
    # FRR 10's reload leaves their headings, which set nothing.
    if "vrf A" in changer.running("p3"):
        fabric.configure("p3", "no vrf A", "no vrf B")
    holds(outcome, "is reverted", "line 5 (`vni 100`) failed")


def test_what_no_reload_takes_back_is_not_called_someone_elses_edit(changer, fabric):
    residue = ["router bgp 65000", "neighbor 10.0.15.5 description left"]
    script = f"""#!/bin/sh
        /dev/shm/real-reload "$@"
        [ -e /var/tmp/netsextant-*/last ] && vtysh -c configure -c "{residue[0]}" -c "{residue[1]}"
        exit 0
    """
    with reload_replaced(changer, "p1", script):
        outcome = changer.change("p1", DROP_PEER)
    fabric.configure("p1", residue[0], "no neighbor 10.0.15.5 description")
    holds(outcome, "is unknown", "the rollback left something", f"+  {residue[1]}")


def test_an_edit_within_our_own_new_block_is_shown_as_erased(changer, fabric):
    with live(changer, "p1", ["route-map OURS permit 1"]) as (preview, _):
        until_armed(changer)
        fabric.configure("p1", "route-map OURS permit 1", "set metric 77")
        outcome = cancel(changer, preview)
    holds(outcome, "is reverted", "someone else's edit, erased by the rollback", "+  set metric 77")


@pytest.mark.usefixtures("saving")
def test_a_change_that_someone_saved_is_taken_out_of_start_up(changer):
    with live(changer, "p1", DROP_PEER) as (preview, _):
        until_armed(changer)
        save_by_hand(changer)
        holds(cancel(changer, preview), "is reverted", "start-up has been saved again without it")
    assert DROP_PEER[1] not in startup("p1")


@pytest.mark.usefixtures("saving")
def test_start_up_is_not_mended_at_the_price_of_saving_someone_elses_edit(changer, fabric):
    with live(changer, "p1", DROP_PEER) as (preview, _):
        until_armed(changer)
        save_by_hand(changer)
        fabric.configure("p1", THEIRS)
        outcome = cancel(changer, preview)
    holds(outcome, "a restart would bring it back", "could not be mended", "what a restart would change")
    assert THEIRS not in startup("p1")
    fabric.configure("p1", f"no {THEIRS}")


@pytest.mark.usefixtures("saving")
def test_an_unsaved_edit_is_saved_only_if_the_preview_showed_it(changer, fabric):
    with live(changer, "p1", HARMLESS, seconds=9) as (preview, _):
        until_armed(changer)
        fabric.configure("p1", THEIRS)
        holds(changer.apply(preview), "is confirmed", "It is not saved", "the preview did not show")
    assert THEIRS not in startup("p1")
    holds(changer.try_preview("p1", [f"no {HARMLESS[0]}"]), "will also save these edits", f"+ {THEIRS}")
    fabric.configure("p1", f"no {THEIRS}", f"no {HARMLESS[0]}")


@pytest.fixture
def fill_the_disk(program):
    """Puts the state on a small disk, and gives the function that fills it."""
    state = program.folder / "state"
    sh(f"mkdir {state}; mount -t tmpfs -o size=8m,mode=700 tmpfs {state}")
    # The audit log's last page would still have room.
    pad = f"head -c 4096 /dev/zero | tr '\\0' '\\n' >>{state}/audit.jsonl"
    yield lambda: sh(f"cat /dev/zero >{state}/filler 2>/dev/null || true; {pad} 2>/dev/null || true")
    sh(f"umount --lazy {state}")


@pytest.mark.parametrize("who", ["the user", "its worker", "a later worker"])
def test_a_change_is_undone_though_the_state_disk_is_full(changer, fill_the_disk, who):
    program = changer.program
    with live(changer, "p1", DROP_PEER, seconds=8 if who == "its worker" else 25) as (preview, call):
        until_armed(changer)
        call.kill()
        if who == "a later worker":
            (lock,) = (program.folder / "state/locks").iterdir()
            os.kill(int(lock.read_text()), signal.SIGKILL)
        fill_the_disk()
        if who == "its worker":
            eventually(changer.is_as_before)
        outcome = cancel(changer, preview)
    holds(outcome, "is reverted", "as it was before")
    assert "timer undid it" not in outcome
    (program.folder / "state/filler").unlink()
    holds(program.run("get-change"), f"{preview} on p1 is reverted")
    assert not any((program.folder / "state/reserves").iterdir())
