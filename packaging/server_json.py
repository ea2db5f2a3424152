"""Prints the server.json that lists a release in the MCP registry, with the bundles of a folder."""

import argparse
import hashlib
import json
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", metavar="OWNER/NAME", help="on GitHub, where the release is")
    parser.add_argument("version")
    parser.add_argument("folder", type=Path, help="what scripts/package made")
    arguments = parser.parse_args()

    text = Path(__file__).with_name("server.json").read_text()
    owner = arguments.repository.split("/")[0]
    for name, value in (
        ("OWNER", owner),
        ("REPOSITORY", arguments.repository),
        ("VERSION", arguments.version),
    ):
        text = text.replace(f"@{name}@", value)
    entry = json.loads(text)
    downloads = f"https://github.com/{arguments.repository}/releases/download/v{arguments.version}"
    for bundle in sorted(arguments.folder.glob(f"netsextant-{arguments.version}-*.mcpb")):
        entry["packages"].append(
            {
                "registryType": "mcpb",
                "identifier": f"{downloads}/{bundle.name}",
                "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest(),
                "transport": {"type": "stdio"},
            }
        )
    print(json.dumps(entry, indent=2))


if __name__ == "__main__":
    main()
