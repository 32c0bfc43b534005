title: <<title|json>>
<% if content != "content" %>
content: <<content>>
<% endif %>

# What a complete run holds. With this, even the first run can show that something is missing.
# expected:
#   backends: [cpu, cuda]
#   shards: 4

# Where the site is published, for links in pull request comments and the feed.
# site_url: https://example.org/status/
<% if web %>

links:
  commit: <<(web ~ "/commit/{commit}")|json>>
  compare: <<(web ~ "/compare/{base}...{head}")|json>>
  source: <<(web ~ "/blob/{commit}/{file}#L{line}")|json>>
<% endif %>
