# The gate over three machines. Copy it to .github/workflows/gate.yml, and make `gate` a required check.
# For OWNER and COMMIT, put a copy of truegreen's repository that you trust, and a full commit id of it.
# The change's code runs only in `shard`, which has no secret and cannot write. That holds with a single shard too.
name: Gate

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: gate-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v6
        with: { fetch-depth: 0, persist-credentials: false }
      - name: Install the project's dependencies
        run: npm ci
      - uses: OWNER/truegreen@COMMIT
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}

  gate:
    needs: shard
    # A required check that is skipped counts as passed.
    if: always()
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: OWNER/truegreen@COMMIT
        with:
          merge: true
          comment: true
          webhook: ${{ secrets.TRUEGREEN_WEBHOOK }}
