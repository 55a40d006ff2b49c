name: crdshift
description: Check Kubernetes custom resources, conversion fixtures and CRD changes, with annotations on the pull request.
inputs:
  command:
    description: check, status, fixtures or diff
    default: check
  arguments:
    description: Paths and flags, one on each line. No shell reads them.
    required: true
  binary:
    description: Your own build of the command, for your Go types. By default it is the released binary if the action is used at a release's tag, and is otherwise built from the action's source.
    default: ""
runs:
  using: composite
  steps:
    # Only for a tag. Whoever pins a commit gets that commit's source, since a release's files can be replaced.
    - id: release
      if: inputs.binary == ''
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        [[ $REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+ ]] || exit 0
        status=0
        bash "$GITHUB_ACTION_PATH/tools/download.sh" "$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$REF" "$RUNNER_OS" "$RUNNER_ARCH" "$RUNNER_TEMP/crdshift-bin" || status=$?
        case $status in
          0) echo found=true >>"$GITHUB_OUTPUT" ;;
          3) echo "$REF has no binary for this runner, so it is built from source" ;;
          *) exit "$status" ;;
        esac
    # The key follows only what goes into the binary.
    - id: source
      if: inputs.binary == '' && steps.release.outputs.found != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find go.mod go.sum apis cmd conversion fixtures internal migrate -name testdata -prune -o -type f ! -name '*_test.go' -print |
          LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "key=crdshift-$RUNNER_OS-$RUNNER_ARCH-$hash" >>"$GITHUB_OUTPUT"
    - id: cache
      if: inputs.binary == '' && steps.release.outputs.found != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/crdshift-bin
        key: ${{ steps.source.outputs.key }}
    # Not setup-go, which changes PATH and GOTOOLCHAIN for the rest of the caller's job. The runner's Go fetches the one that go.mod names.
    - id: build
      if: inputs.binary == '' && steps.release.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        for folder in "$RUNNER_TOOL_CACHE"/go/*/*/bin; do PATH=$PATH:$folder; done
        if ! command -v go >/dev/null; then
          echo "::error::crdshift is built with Go 1.21 or later, and this runner has none; run actions/setup-go first, or give binary"
          exit 1
        fi
        unset GOOS GOARCH GOFLAGS
        CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off go -C "$GITHUB_ACTION_PATH" build -o "$RUNNER_TEMP/crdshift-bin/" ./cmd/crdshift
    # At once, since actions/cache saves nothing after a job that fails, as one with a finding does.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/crdshift-bin
        key: ${{ steps.source.outputs.key }}
    - shell: bash
      env: # so that they stay text
        COMMAND: ${{ inputs.command }}
        ARGUMENTS: ${{ inputs.arguments }}
        BINARY: ${{ inputs.binary }}
      run: |
        arguments=("$COMMAND" --format github)
        while read -r line; do
          if [ -n "$line" ]; then arguments+=("$line"); fi
        done <<<"$ARGUMENTS"
        "${BINARY:-$RUNNER_TEMP/crdshift-bin/crdshift}" "${arguments[@]}"
