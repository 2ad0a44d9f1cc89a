name: issue-to-pr
description: Plans a change, writes it, has it reviewed and tried, and opens a draft pull request.
result: pull_request
rework: 3
stages:
  - name: plan
    role: assistant
    brief: >-
      Plan the change that is asked for. Find the code concerned and, for a bug, its cause. Report the files to change
      and how, the test that would show it, and what must be true when it is done. Keep it short, and change nothing.

  - name: code
    role: coder
    gate: checks
    brief: Make the change, with a test that fails without it. Follow the plan where the code bears it out.

  - name: review
    role: inspector
    gate: verdict
    brief: >-
      Review the change. Fail it if it does not do what was asked, breaks a caller, weakens a test or a check,
      or holds something that was not asked for.

  - name: qa
    role: tester
    gate: verdict
    brief: Try the change as its user would, and see that what was asked for now holds.
