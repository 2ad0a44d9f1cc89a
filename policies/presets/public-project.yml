# For a public project: strangers get read-only answers and reviews, on a small budget of their own.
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

  - name: open-to-strangers
    when: { channel: github }
    do: requests
    strangers: true

  - name: requests
    do: requests

budgets:
  strangers:
    day: { tokens: 3000000, usd: 5 }
    month: { tokens: 40000000, usd: 60 }

limits:
  replies_per_ten_minutes: 10
