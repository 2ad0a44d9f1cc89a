name: release-notes
description: Drafts release notes from the commits since the last release, has their facts checked, and posts them.
stages:
  - name: draft
    role: assistant
    brief: >-
      Write release notes for the range that was asked for. With none named, take the default branch since its last
      release, which the changelog or a commit that raises the version shows, and say which range you took.
      List its commits with `search_commits` and `since` (a version's tag often starts with v). Where a subject does not
      say enough, read the commit or its pull request. Put what breaks first, with what to do about it, then what is
      new, then what is fixed. Give each change one line on what a user will notice, and end it with its pull request
      as owner/name#N or its commit as owner/name@SHA, which need no link. Leave out what no user would notice. Your
      report is the notes, and nothing else.

  - name: fact-check
    role: inspector
    gate: verdict
    brief: >-
      Check the notes against the commits of their range, which `search_commits` lists with `since`. Fail them if a
      line is untrue, it names the wrong pull request or commit, or a change that breaks something is left out.
