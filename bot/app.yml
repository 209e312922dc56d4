# The GitHub App's registration. `tcid-bot setup` sends it to GitHub.
name: tcid
description: Finds test titles and doc comments that contradict their code
public: false

default_permissions:
  checks: write # the check run
  contents: write # the changed files and .tcid.toml; the branches of fix pull requests
  issues: read # commands in a pull request's conversation
  metadata: read # every App has it
  pull_requests: write # reviews, replies and fix pull requests

# With `checks: write`, GitHub also sends the check_run and check_suite events behind "Re-run"
# and the button. Every App gets the installation events.
default_events:
  - issue_comment
  - pull_request
  - pull_request_review_comment
  - push
  - repository # to stop exporting the feedback of a repository that becomes private
