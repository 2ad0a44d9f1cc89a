name: release-notes
description: Writes release notes from what was merged since the last release, has their facts checked, and saves them as a draft Release.
result: release
stages:
  - name: draft
    role: assistant
    brief: >-
      Write release notes for the range that was asked for. With none named, take the default branch since the latest
      published Release, or else the latest tag, which `list_releases` shows. Say which range you took. List its changes
      with `list_merged`, to the last page. Where a title does not say enough, read the pull request or commit. Put what
      breaks first, with what to do about it, then what is new, then what is fixed. Give each change one line on what a
      user will notice, and end it with its pull request as owner/name#N or its commit as owner/name@SHA, which need no
      link. Leave out what no user would notice. Unless the coming version was named, choose it by what has changed, in
      the form of the earlier tags.

  - name: fact-check
    role: inspector
    gate: verdict
    brief: >-
      Check the notes against the changes of their range, which `list_merged` lists. Fail them if a line is untrue, it
      names the wrong pull request or commit, or a change that breaks something is left out.
