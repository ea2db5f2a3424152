"""The packages and their generated files, as dpkg, the shells, man and a schema validator take them."""

import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def packages(tmp_path_factory, installed):
    installed("dpkg-shlibdeps")
    return run(ROOT / "scripts/package", tmp_path_factory.mktemp("packages")).split()


@pytest.fixture(scope="module")
def usr(tmp_path_factory, packages):
    root = tmp_path_factory.mktemp("root")
    run("dpkg-deb", "--extract", packages[1], root)
    return root / "usr"


def test_the_archive_unpacks_into_a_prefix_and_runs(packages, tmp_path):
    run("tar", "-xzf", packages[0], "-C", tmp_path, "--strip-components=1")
    assert "leaf1" in run(tmp_path / "bin/netsextant", "list-devices", "--demo", env={})
    licences = run("zcat", tmp_path / "share/doc/netsextant/THIRD-PARTY-LICENCES.gz")
    assert "======== russh v" in licences and "Jason Evans" in licences


def test_the_deb_names_its_libraries_and_is_open_to_all(packages):
    assert "libssl3" in run("dpkg-deb", "--field", packages[1], "Depends")
    modes = {tuple(line.split()[:2]) for line in run("dpkg-deb", "--contents", packages[1]).splitlines()}
    assert modes == {(mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--")}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("trace-p", "trace-path"),
        ("run-show --comm", "--commands"),
        ("eos --act", "--actor"),
        ("get-state --table neigh", "neighbors"),
    ],
)
def test_the_shells_complete_commands_and_flags(usr, installed, typed, offered):
    bash = f"""source {usr}/share/bash-completion/completions/netsextant
        COMP_WORDS=(netsextant {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _netsextant netsextant "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """
    assert run("bash", "-c", bash).split() == [offered]
    fish = f"source {usr}/share/fish/vendor_completions.d/netsextant.fish; complete -C 'netsextant {typed}'"
    environment = {"PATH": f"{usr}/bin:{os.environ['PATH']}", "HOME": str(usr.parent)}
    assert run(installed("fish"), "-c", fish, env=environment).split()[0] == offered
    zsh = usr / "share/zsh/vendor-completions/_netsextant"
    run(installed("zsh"), "-n", zsh)
    assert offered in zsh.read_text() and not re.search("change-worker|is-of-demo", zsh.read_text())


def test_each_man_page_is_laid_out_without_a_warning(usr, installed):
    pages = {}
    for path in (usr / "share/man/man1").iterdir():
        command = [installed("man"), "--warnings", "--local-file", path]
        shown = subprocess.run(command, capture_output=True, text=True, env={"LC_ALL": "C.UTF-8"})
        assert (shown.returncode, shown.stderr) == (0, ""), path
        pages[path.name.removesuffix(".1.gz")] = shown.stdout
    assert "--commands" in pages["netsextant-run-show"] and "--scope" in pages["netsextant-token-create"]
    assert "netsextant run-show [OPTIONS] --target <TARGET>" in " ".join(pages["netsextant-run-show"].split())
    assert "netsextant-change-worker" not in pages


def test_the_schema_takes_the_docs_examples_and_no_misspelt_key(program):
    schema = json.loads(program.run("generate", "config-schema"))
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    pages = ["README.md", *(f"docs/{name}.md" for name in ("configuration", "changes", "netbox", "team"))]
    for page in pages:
        examples = re.findall(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        assert examples, page
        for example in examples:
            validator.validate(yaml.safe_load(example))
    for wrong in ("devices: {r1: {pasword: x}}", "limits: {concurrency: 0}", "changes: {approval: never}"):
        program.configure(wrong)
        assert not validator.is_valid(yaml.safe_load(wrong))
        assert "netsextant.yaml:1" in program.run("list-devices")
