name: tcid
description: Finds test titles and doc comments that contradict their code
branding:
  icon: file-text
  color: yellow

inputs:
  token:
    description: Reads the repository and, with `pull-requests` set to `write`, posts the review.
    default: ${{ github.token }}
  review:
    description: Whether to post a review where the token can write. Annotations appear either way.
    default: "true"
  fail-on-findings:
    description: Whether a finding, or a check that could not be finished, fails the step.
    default: "false"
  python:
    description: A Python to install tcid with, for a runner where actions/setup-python does not work. Unless it is 3.14, uv finds or downloads 3.14.
    default: ""

outputs:
  findings:
    description: How many findings there are. It is empty if the check could not be made.
    value: ${{ steps.check.outputs.findings }}

# The workspace may hold a stranger's code. So both steps leave it, and -I keeps Python from importing
# from the current folder or PYTHONPATH. Inputs reach the scripts only through the environment.
runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: "3.14"
        update-environment: false

    - id: install
      name: Install tcid
      shell: bash
      env:
        PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
      run: |
        cd "$RUNNER_TEMP"
        unset PYTHONPATH PYTHONHOME # The installers' subprocesses do not inherit -I.
        # setup-python's Linux builds find libpython only in GitHub's own tool cache or through LD_LIBRARY_PATH,
        # which `update-environment: false` leaves unset: https://github.com/actions/setup-python/issues/871
        library_directory=$(dirname "$(command -v "$PYTHON")")/../lib
        if compgen -G "$library_directory/libpython3*.so*" >/dev/null; then
          export LD_LIBRARY_PATH=$library_directory${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        fi
        echo "library-path=${LD_LIBRARY_PATH:-}" >>"$GITHUB_OUTPUT"

        if [ "$RUNNER_OS" = Windows ]; then executable=Scripts/python.exe; else executable=bin/python; fi
        directory=$(mktemp -d tcid.XXXXXX)
        "$PYTHON" -I -m venv "$directory/uv"
        python=$directory/uv/$executable
        "$python" -I -m pip install --quiet --disable-pip-version-check --requirement "$GITHUB_ACTION_PATH/scripts/uv-requirements.txt"
        run_uv() { "$python" -I -m uv --quiet --project "$GITHUB_ACTION_PATH" "$@"; }

        # uv finds or downloads the required version, unless $PYTHON is that version.
        interpreter=$(cat "$GITHUB_ACTION_PATH/.python-version")
        case $("$PYTHON" -I --version) in "Python $interpreter."*) interpreter=$PYTHON ;; esac
        run_uv venv --python "$interpreter" "$directory/tcid"
        # `uv pip`, because `uv sync` would ignore the runner's package mirror.
        run_uv export --frozen --extra action --no-emit-project --python "$interpreter" --output-file "$directory/requirements.txt"
        export UV_DEFAULT_INDEX=${UV_DEFAULT_INDEX:-${PIP_INDEX_URL:-}}
        run_uv pip install --python "$directory/tcid" --require-hashes --requirements "$directory/requirements.txt"
        run_uv pip install --python "$directory/tcid" --no-deps "$GITHUB_ACTION_PATH"
        echo "python=$directory/tcid/$executable" >>"$GITHUB_OUTPUT"

    - id: check
      name: Check
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.library-path }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_REVIEW: ${{ inputs.review }}
        INPUT_FAIL_ON_FINDINGS: ${{ inputs.fail-on-findings }}
      run: |
        cd "$RUNNER_TEMP"
        "$PYTHON" -I -X utf8 -m tcid_bot.action
