# Runs the gate again when a review is given or dismissed. Copy it to .github/workflows/review.yml, beside gate.yml.
# A run that the review itself started would be a second check, and would leave the first one as it was.
name: Gate after a review

on:
  pull_request_review:
    types: [submitted, dismissed]

permissions:
  actions: write

jobs:
  rerun:
    # A fork's token cannot start a run.
    if: github.event.review.state != 'commented' && github.event.pull_request.head.repo.id == github.event.repository.id
    runs-on: ubuntu-24.04
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
        run: |
          run=$(gh run list --workflow gate.yml --event pull_request --commit "$COMMIT" --json databaseId --jq '.[0].databaseId')
          until [ "$(gh run view "$run" --json status --jq .status)" = completed ]; do sleep 20; done
          gh run rerun "$run"
        timeout-minutes: 120
