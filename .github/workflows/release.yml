name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml
    secrets: inherit

  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, triple: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, triple: aarch64-unknown-linux-musl }
          - { runner: macos-15, triple: aarch64-apple-darwin }
          - { runner: macos-15-intel, triple: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
        with:
          init-shell: none
      - name: Build it, and run the demo
        run: |
          program=$(scripts/build-release)
          test "$("$program" --version)" = "netsextant ${GITHUB_REF_NAME#v}"
          "$program" demo
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.triple }}
          path: target/${{ matrix.triple }}/release/netsextant

  publish:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Package each target
        run: |
          chmod +x built/*/netsextant
          export NETSEXTANT_NATIVE_BINARY=$PWD/built/x86_64-unknown-linux-musl/netsextant
          for program in built/*/netsextant; do
            NETSEXTANT_BINARY=$program scripts/package --target "$(basename "$(dirname "$program")")" dist
          done
          python3 packaging/server_json.py "$GITHUB_REPOSITORY" "${GITHUB_REF_NAME#v}" dist >dist/server.json
      - name: Install the .deb, and run the demo
        run: |
          sudo apt-get install -y ./dist/*_amd64.deb
          sudo runuser -u nobody -- netsextant demo
      - working-directory: dist
        run: |
          sha256sum netsextant* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
