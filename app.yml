# The GitHub App's registration. docs/bot.md says how to enter it.
name: tcid
description: Finds Jest test titles and Javadoc that contradict their code
public: false

default_permissions:
  checks: write # the check run
  contents: read # the changed files and .tcid.toml
  metadata: read # every App has it
  pull_requests: write # the review

# With `checks: write`, GitHub also sends the check_run and check_suite events behind "Re-run".
default_events:
  - pull_request
