"""Real assistants' command-line clients, each with an empty home and no network but loopback."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import NEEDS_ROOT, need

ROOT = Path(__file__).parents[2]
ONLY_LOOPBACK = ["unshare", "--net", "sh", "-ec", 'ip link set lo up; exec "$@"', "sh"]


class User:
    def __init__(self, home, modules):
        self.home, self.modules = home, modules
        self.work = home / "work"
        self.work.mkdir()
        (home / "bin").mkdir()
        (home / "bin/netsextant").symlink_to(os.environ["NETSEXTANT_BINARY"])
        # npm's install script, which would link this, is not run.
        (home / "bin/claude").symlink_to(next(modules.glob("@anthropic-ai/claude-code-linux-*/claude")))
        path = f"{home}/bin:{modules}/.bin:{os.environ['PATH']}"
        self.environment = {"HOME": str(home), "PATH": path, "NET_PASSWORD": "not-for-their-files"}

    def start(self, script, **options):
        command = [*ONLY_LOOPBACK, "sh", "-ec", script]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.work, env=self.environment, **pipes, **options)

    def run(self, script, status=0):
        with self.start(script, stderr=subprocess.STDOUT) as process:
            printed = process.communicate(timeout=180)[0]
        assert process.returncode == status, printed
        return printed

    def init(self):
        """Gives what `init` printed. Its one device is a closed port."""
        return self.run("netsextant init --device 127.0.0.1:1 --username ops --password-env NET_PASSWORD", 1)

    def attach(self, assistant):
        """Runs the line that `init` prints for it."""
        printed = self.init()
        self.run(next(line for line in printed.splitlines() if line.startswith(f"{assistant} mcp add")))
        return printed

    def trust_the_folder_in_claude(self):
        """As a yes to its first question does."""
        file = self.home / ".claude.json"
        trust = {"projects": {str(self.work): {"hasTrustDialogAccepted": True}}}
        file.write_text(json.dumps(json.loads(file.read_text()) | trust))


@pytest.fixture
def user(tmp_path):
    need("NETSEXTANT_ISOLATED", NEEDS_ROOT)
    return User(tmp_path, Path(need("NETSEXTANT_ASSISTANTS", "scripts/test installs the assistants")))


def test_claude_code_connects(user):
    user.attach("claude")
    user.trust_the_folder_in_claude()
    listed = user.run("claude mcp list")
    assert "netsextant: " in listed and " Connected" in listed, listed
    assert user.environment["NET_PASSWORD"] not in (user.home / ".claude.json").read_text()


def test_gemini_connects(user):
    user.attach("gemini")
    (user.home / ".gemini/trustedFolders.json").write_text(json.dumps({str(user.work): "TRUST_FOLDER"}))
    listed = user.run("gemini mcp list")
    assert "netsextant: " in listed and "- Connected" in listed, listed
    assert user.environment["NET_PASSWORD"] not in (user.home / ".gemini/settings.json").read_text()


def test_codex_connects_and_lists_the_tools(user):
    """Its `mcp list` starts no server, so it is asked as its editor extension asks."""
    variables = user.attach("codex").split("config.toml: ")[1].splitlines()[0]
    with (user.home / ".codex/config.toml").open("a") as settings:
        settings.write(f"{variables}\n")
    with user.start("exec timeout 120 codex app-server", stderr=subprocess.DEVNULL) as codex:

        def ask(number, method, parameters):
            print(
                json.dumps({"id": number, "method": method, "params": parameters}),
                file=codex.stdin,
                flush=True,
            )
            return next(it for it in map(json.loads, codex.stdout) if it.get("id") == number)["result"]

        ask(1, "initialize", {"clientInfo": {"name": "test", "version": "1"}})
        (server,) = ask(2, "mcpServerStatus/list", {})["data"]
    assert server["name"] == "netsextant" and {"check_health", "trace_path"} <= set(server["tools"]), server


def test_the_plugin_brings_the_server_and_every_playbook(user, packages):
    user.init()
    user.run(f"tar -xzf {packages['.gz']} --strip-components=1 --wildcards '*/share/netsextant'")
    user.run("claude plugin validate share/netsextant")
    user.run("claude plugin marketplace add ./share/netsextant; claude plugin install netsextant@netsextant")
    user.trust_the_folder_in_claude()
    listed = user.run("claude mcp list")
    assert "plugin:netsextant:netsextant" in listed and " Connected" in listed, listed
    details = user.run("claude plugin details netsextant")
    assert user.run("netsextant --version").split()[1] in details
    assert [it.name for it in (ROOT / "skills").iterdir() if it.name not in details] == [], details


def test_the_bundle_is_valid_and_starts_as_its_manifest_says(user, packages):
    user.init()
    user.run(f"mcpb unpack {packages['.mcpb']} bundle; mcpb validate bundle/manifest.json")
    (user.work / "resolve.mjs").write_text(f"""
        import {{ getMcpConfigForManifest }} from "{user.modules}/@anthropic-ai/mcpb/dist/index.js";
        import manifest from "./bundle/manifest.json" with {{ type: "json" }};
        const chosen = {{ extensionPath: "{user.work}/bundle", userConfig: {{ password: "typed" }} }};
        const machine = {{ systemDirs: {{}}, pathSeparator: "/" }};
        console.log(JSON.stringify(await getMcpConfigForManifest({{ manifest, ...chosen, ...machine }})));""")
    server = user.run("node resolve.mjs").strip()
    assert json.loads(server)["env"] == {"NETSEXTANT_CONFIG": "", "NET_PASSWORD": "typed"}
    user.run(f"claude mcp add-json --scope user bundled '{server}'")
    user.trust_the_folder_in_claude()
    assert " Connected" in user.run("claude mcp list")
