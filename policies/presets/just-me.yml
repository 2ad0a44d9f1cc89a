# For one person: only admins are heard, and their private repositories may draw on each other.
trust:
  members: false

spaces:
  mine: ["github:*"]

rules:
  - name: draft
    when: { event: revision, draft: true }
    do: ignore

  - name: bot-pull-request
    when: { event: revision, opened_by_bot: true }
    do: ignore

  - name: automatic-review
    when: { event: revision }
    do: start
    role: reviewer

  - name: requests
    do: requests

budgets:
  total:
    day: { tokens: 10000000, usd: 10 }
    month: { tokens: 100000000, usd: 100 }
