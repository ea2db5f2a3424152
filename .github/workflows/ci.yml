name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    # The Debian release whose FRR and OpenSSH the tests expect. They make network namespaces.
    container:
      image: rust:1.95-bookworm
      options: --privileged --init
    timeout-minutes: 90
    steps:
      - name: Require the recordings for a release
        if: vars.RECORDINGS_REPOSITORY == '' && github.ref_type == 'tag'
        run: |
          echo "::error::Set the variable RECORDINGS_REPOSITORY; see CONTRIBUTING.md"
          exit 1
      - uses: actions/checkout@v4
        with:
          path: netsextant
          persist-credentials: false
      - uses: actions/checkout@v4
        if: vars.RECORDINGS_REPOSITORY != ''
        with:
          repository: ${{ vars.RECORDINGS_REPOSITORY }}
          token: ${{ secrets.RECORDINGS_TOKEN || github.token }}
          path: shared
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
        with:
          workspaces: netsextant
      - uses: actions/cache@v4
        with:
          path: ~/.cache/netsextant-tests
          key: peers-${{ hashFiles('netsextant/scripts/tools.sh', 'netsextant/tests/peers/*netbox*.py') }}
      - name: Test
        if: vars.RECORDINGS_REPOSITORY != ''
        run: netsextant/.ci/run
      - name: Test without the recordings
        if: vars.RECORDINGS_REPOSITORY == ''
        run: |
          echo "::warning::The recorded cases are skipped; the run's summary lists them"
          echo "### Recorded cases that were skipped" >> "$GITHUB_STEP_SUMMARY"
          NETSEXTANT_SKIPPED_RECORDINGS="$GITHUB_STEP_SUMMARY" netsextant/scripts/test --full
