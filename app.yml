# The GitHub App's manifest. docs/github.md says what each permission is for.
name: Heddle
description: An always-on AI teammate that answers mentions and reviews pull requests
public: false

default_permissions:
  actions: write
  checks: write
  contents: write
  discussions: write
  issues: write
  members: read
  merge_queues: read
  metadata: read
  pull_requests: write
  statuses: read

default_events:
  - check_suite
  - discussion
  - discussion_comment
  - issue_comment
  - issues
  - merge_group
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - push
  - release
  - repository
  - status
  - workflow_run
