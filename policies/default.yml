# The first rule that matches an Event decides what becomes of it.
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
