# The gate in one job. Copy it to .github/workflows/gate.yml, and make `gate` a required check.
# For OWNER and COMMIT, put a copy of truegreen's repository that you trust, and a full commit id of it.
name: Gate

on:
  pull_request:
    # `edited` covers a change of the target branch.
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  push:
    branches: [main]

permissions: {}

concurrency:
  group: gate-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install the project's dependencies
        run: npm ci
      - uses: OWNER/truegreen@COMMIT
        with:
          comment: true
          webhook: ${{ secrets.TRUEGREEN_WEBHOOK }}

  deploy:
    needs: gate
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    steps:
      - run: echo "Deploy here"
