name: truegreen
description: Runs the project's checks, compares them with the base test by test, and blocks a change that is not really green.
branding: { icon: check-circle, color: green }

inputs:
  arguments:
    description: More flags for `truegreen check`, split at white space
  working-directory:
    description: A folder in the checkout
    default: .
  comment:
    description: Whether to keep one comment on the pull request
    default: "false"
  webhook:
    description: The address that hears of REVIEW and STOP, such as a Slack incoming webhook
  approve-by:
    description: How a maintainer may approve; `label`, `review`, both with a comma, or `none`
    default: label,review
  label:
    description: The label that approves
    default: truegreen-approved
  token:
    description: Reads approvals and writes the comment. The checks do not get it
    default: ${{ github.token }}
  name:
    description: Tells several gates of one pull request apart, as in a matrix
  shard:
    description: Run only the part I/N, and upload its evidence
  merge:
    description: Whether to judge this run's shards, and run nothing
    default: "false"
  cache:
    description: Whether to keep the base's results in the cache
    default: "true"
  binary:
    description: A truegreen that is installed outside the checkout. Without it, this revision of the action is built

outputs:
  verdict:
    description: The path of the verdict, as JSON
    value: ${{ steps.install.outputs.verdict }}

runs:
  using: composite
  steps:
    - name: Install truegreen
      id: install
      shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_SHARD: ${{ inputs.shard }}
      run: '"$GITHUB_ACTION_PATH/packaging/action" install'

    - name: Look for a maintainer's approval
      id: terms
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_APPROVE_BY: ${{ inputs.shard && 'none' || inputs.approve-by }}
        INPUT_LABEL: ${{ inputs.label }}
      run: '"$GITHUB_ACTION_PATH/packaging/action" terms'

    - name: Restore the base's results
      if: inputs.cache == 'true' && inputs.merge != 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.install.outputs.results }}
        key: ${{ steps.install.outputs.cache }}-${{ github.event.pull_request.base.sha || github.event.before }}
        restore-keys: ${{ steps.install.outputs.cache }}-

    - name: Download the shards
      if: inputs.merge == 'true'
      uses: actions/download-artifact@v7
      with:
        pattern: ${{ steps.install.outputs.artifacts }}
        path: ${{ steps.install.outputs.shards }}
        merge-multiple: true

    # The only step that runs the change's code, and the one whose exit code is the gate.
    - name: Check
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_FLAGS: ${{ inputs.shard && '--fail-on stop' || steps.terms.outputs.flags }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_VERDICT: ${{ steps.install.outputs.verdict }}
      run: exec "$GITHUB_ACTION_PATH/packaging/action" check

    # What a pull request's code has touched never stands for a base.
    - name: Save the results
      if: ${{ !cancelled() && steps.terms.outcome == 'success' && github.event_name == 'push' && inputs.cache == 'true' && inputs.merge != 'true' }}
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.install.outputs.results }}
        key: ${{ steps.install.outputs.cache }}-${{ github.sha }}

    - name: Upload the shard
      if: ${{ !cancelled() && steps.terms.outcome == 'success' && inputs.shard }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.install.outputs.artifact }}
        path: ${{ steps.install.outputs.verdict }}
        overwrite: true

    - name: Notify
      if: ${{ !cancelled() && steps.terms.outcome == 'success' && !inputs.shard }}
      continue-on-error: true
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.comment == 'true' && inputs.token || '' }}
        TRUEGREEN_WEBHOOK: ${{ inputs.webhook }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_APPROVE_BY: ${{ inputs.approve-by }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_VERDICT: ${{ steps.install.outputs.verdict }}
      run: '"$GITHUB_ACTION_PATH/packaging/action" notify'
