name: memory-hygiene
description: Fails a pull request that makes an AI agent's memory untrue, and marks the lines that do.
inputs:
  roots:
    description: Memory folders or files, one a line. By default, all the memory of the repository.
    default: ""
  since:
    description: >-
      Report only the drift caused since this branch, tag or commit. By default, the base of the pull request, merge
      group or push. With any other event, or the word "all", all drift is reported.
    default: ""
  offline:
    description: Set it to "false" to check links and other claims about the web too.
    default: "true"
  sarif-file:
    description: Also write all findings to this file, for code scanning.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: "."
runs:
  using: composite
  steps:
    - name: Fetch the history
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        refuse() { echo "::error title=memory-hygiene::$1"; exit 2; }
        shallow=$(git rev-parse --is-shallow-repository) || refuse "There is no repository here. Run actions/checkout first."
        if [ "$shallow" = true ]; then
          GIT_TERMINAL_PROMPT=0 git fetch --quiet --unshallow --tags --no-recurse-submodules \
            origin '+refs/heads/*:refs/remotes/origin/*' ||
            refuse "Proof comes from the history, which could not be fetched. Give actions/checkout 'fetch-depth: 0'."
        fi

    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install memory-hygiene
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Python would import modules from the working folder, which is the pull request's.
        cd "$GITHUB_ACTION_PATH"
        bin="$RUNNER_TEMP/memory-hygiene/bin"
        [ -x "$bin/memory-hygiene" ] && exit 0
        "$PYTHON" -m venv "$RUNNER_TEMP/memory-hygiene"
        # uv installs in seconds. pip is the fall-back, for indexes that only pip is set up for.
        if ! { "$bin/python" -m pip install --quiet uv &&
          "$bin/uv" pip install --quiet --python "$bin/python" -c requirements.lock .; }; then
          "$bin/python" -m pip install --quiet --no-compile -c requirements.lock .
        fi

    - name: Check the memory
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ROOTS: ${{ inputs.roots }}
        SINCE: ${{ inputs.since }}
        OFFLINE: ${{ inputs.offline }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        roots=()
        while read -r root; do [ -z "$root" ] || roots+=("$root"); done <<< "$ROOTS"
        options=()
        [ "$OFFLINE" = false ] || options+=(--offline)
        scan() { "$RUNNER_TEMP/memory-hygiene/bin/memory-hygiene" scan "${options[@]}" "$@" -- "${roots[@]:-.}"; }

        if [ -z "$SINCE" ] && [ -n "$GITHUB_BASE_REF" ]; then
          SINCE="origin/$GITHUB_BASE_REF"
        elif [ -z "$SINCE" ] && [ -n "$BEFORE" ]; then
          # A new branch has no earlier commit, and a forced push may have dropped it.
          SINCE=$(git rev-parse --verify --quiet "$BEFORE^{commit}" ||
            git rev-parse --verify --quiet "origin/$DEFAULT_BRANCH^{commit}" || true)
        fi
        change=()
        [ "${SINCE:-all}" = all ] || change=("--since=$SINCE")

        status=0
        scan "${change[@]}" --format github || status=$?
        [ "$status" -le 1 ] || exit "$status"
        scan "${change[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY" || [ $? = 1 ]
        # Code scanning itself tells new alerts from old.
        [ -z "$SARIF_FILE" ] || scan --format sarif > "$SARIF_FILE" || [ $? = 1 ]
        exit "$status"
