name: quick-fix
description: Makes a small fix that passes the checks, and has it reviewed. Acting ahead uses it.
result: pull_request
rework: 1
stages:
  - name: fix
    role: coder
    gate: checks
    brief: >-
      Reproduce the fault, and mend its cause with a small change and a test. If you cannot reproduce it, or it is not
      clear what is wanted, change nothing and say so.

  - name: review
    role: inspector
    gate: verdict
    brief: Review the change. Fail it unless it mends the cause, or if it weakens a test or a check.
