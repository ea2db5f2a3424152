"""The packages and their generated files, as dpkg, uv, the shells, man and a schema validator take them."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import jsonschema
import pytest
import yaml
from conftest import NEEDS_ROOT, need

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def usr(tmp_path_factory, packages):
    root = tmp_path_factory.mktemp("root")
    run("dpkg-deb", "--extract", packages[".deb"], root)
    return root / "usr"


@pytest.fixture
def as_a_user():
    """Runs a script with no root and no Rust, in a home that holds only copies of the given files."""
    need("NETSEXTANT_ISOLATED", NEEDS_ROOT)
    with tempfile.TemporaryDirectory() as home:

        def run_script(script, *files):
            for file in files:
                shutil.copy(file, home)
            run("chown", "-R", "61999:61999", home)
            account = {"user": 61999, "group": 61999, "extra_groups": []}
            return run("sh", "-ec", script, cwd=home, env={"HOME": home, "PATH": "/usr/bin:/bin"}, **account)

        yield run_script


def test_the_archive_unpacks_into_a_prefix_and_runs(packages, as_a_user):
    unpack = "mkdir .local; tar -xzf netsextant-*.tar.gz -C .local --strip-components=1"
    assert "8 of 8 answered" in as_a_user(f"{unpack}; .local/bin/netsextant demo", packages[".gz"])
    licences = as_a_user("zcat .local/share/doc/netsextant/THIRD-PARTY-LICENCES.gz")
    assert "======== russh v" in licences and "Jason Evans" in licences
    assert "netsextant init" in as_a_user("cat .local/share/doc/netsextant/docs/guides/getting-started.md")


def test_uvx_runs_the_demo_from_the_wheel(packages, as_a_user, installed):
    script = "./uv tool run --offline --from ./netsextant-*.whl netsextant demo"
    assert "8 of 8 answered" in as_a_user(script, packages[".whl"], installed("uv"))


def test_packages_of_a_plain_build_say_that_they_need_this_machines_libraries(packages):
    is_plain = "libssl" in run("readelf", "--dynamic", os.environ["NETSEXTANT_BINARY"])
    assert ("libssl3" in run("dpkg-deb", "--field", packages[".deb"], "Depends")) == is_plain
    assert ("manylinux" not in packages[".whl"].name) == is_plain


def test_the_registrys_entry_names_the_wheel_and_the_bundles_hash(packages):
    bundle = packages[".mcpb"]
    version = bundle.name.split("-")[1]
    text = run("python3", ROOT / "packaging/server_json.py", "example/netsextant", version, bundle.parent)
    entry = json.loads(text)
    assert "@" not in text and len(entry["description"]) <= 100
    pypi, mcpb = entry["packages"]
    assert mcpb["identifier"].endswith(f"/example/netsextant/releases/download/v{version}/{bundle.name}")
    assert mcpb["fileSha256"] == run("sha256sum", bundle).split()[0]
    with zipfile.ZipFile(packages[".whl"]) as wheel:
        metadata = wheel.read(f"{pypi['identifier']}-{pypi['version']}.dist-info/METADATA").decode()
    assert f"\nmcp-name: {entry['name']}\n" in metadata


def test_the_deb_is_open_to_all(packages):
    modes = {tuple(line.split()[:2]) for line in run("dpkg-deb", "--contents", packages[".deb"]).splitlines()}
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
    pages = [f"docs/guides/{name}.md" for name in ("getting-started", "changes", "netbox", "team")]
    pages += [f"docs/reference/{name}.md" for name in ("configuration", "inventories", "logins")]
    for page in pages:
        examples = re.findall(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        assert examples, page
        for example in examples:
            validator.validate(yaml.safe_load(example))
    for wrong in ("devices: {r1: {pasword: x}}", "limits: {concurrency: 0}", "changes: {approval: never}"):
        program.configure(wrong)
        assert not validator.is_valid(yaml.safe_load(wrong))
        assert "netsextant.yaml:1" in program.run("list-devices")
