# Add this to your policy. The reporter may then look things up in the tracker with no Approval.
mcp:
  tracker:
    read: [list_*, get_*, search_*]
