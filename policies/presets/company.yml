# For a company in which every full member of Slack may know of every repository that Heddle is installed on.
spaces:
  company:
    - github:*
    - { place: "slack:*", visibility: team }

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

grants:
  # Anyone on the team can have an issue filed from a chat, with no linked GitHub account.
  - tools: open_issue
    for: trusted
    do: allow

budgets:
  total:
    day: { tokens: 100000000, usd: 150 }
    month: { tokens: 1500000000, usd: 2000 }
  place:
    day: { tokens: 30000000, usd: 50 }
