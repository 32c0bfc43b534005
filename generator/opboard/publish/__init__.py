"""Keep the history up to date from CI, deploy the site, and comment on pull requests."""
