# Runs `truegreen flow cover` on request. Copy it to .github/workflows/cover.yml. It needs:
# - the variable TRUEGREEN_GIT, the URL of a clone of truegreen that you trust, and TRUEGREEN_REV, a commit of it;
# - the secret ANTHROPIC_API_KEY, or another agent and its key;
# - "Allow GitHub Actions to create and approve pull requests" in the repository's settings.
name: Cover recent merges

on:
  workflow_dispatch:
    inputs:
      focus:
        description: What to look at
        type: string
      lookback-days:
        description: How many days to look back
        type: number
        default: 7
      publish:
        description: Open a pull request
        type: boolean
        default: false

permissions: {}

concurrency: cover

jobs:
  cover:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: write
      pull-requests: write
    # Nothing is checked out: the repository's code must run only in truegreen's sandbox.
    steps:
      - name: Install truegreen, the sandbox and the agent
        env:
          SOURCE: ${{ vars.TRUEGREEN_GIT }}
          REVISION: ${{ vars.TRUEGREEN_REV }}
        run: |
          cargo install --locked --git "$SOURCE" --rev "$REVISION" truegreen
          sudo apt-get update && sudo apt-get install -y bubblewrap
          # Without this, Ubuntu refuses bubblewrap its namespaces, and Landlock is used.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          npm install --global @agentclientprotocol/claude-agent-acp
          mkdir -p ~/.claude

      - name: Configure
        env:
          PUBLISH: ${{ inputs.publish }}
        run: |
          mkdir -p ~/.config/truegreen
          cat >~/.config/truegreen/config.toml <<END
          [cover]
          repository = "$GITHUB_REPOSITORY"
          default_branch = "main"
          publish = $PUBLISH
          setup = "python3 -m venv .venv && .venv/bin/pip install -e . pytest coverage"
          network = "setup"
          END

      - name: Cover
        env:
          GITHUB_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          FOCUS: ${{ inputs.focus }}
          DAYS: ${{ inputs.lookback-days }}
        run: |
          export CLAUDE_CONFIG_DIR=~/.claude
          # The output quotes other people's text, which must not pass for the runner's commands.
          echo "::stop-commands::$(uuidgen)"
          truegreen flow cover --agent claude --lookback-days "$DAYS" -- "$FOCUS"
