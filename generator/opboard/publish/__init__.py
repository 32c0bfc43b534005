"""Write to CI services and chat, and keep the history up to date from CI.

`sync` stores a service's runs, and `data_branch` keeps them on a branch through `git`. `deploy/`
puts the site online. `pull_request`, `notify` and `issues/` post what `render/` has worded.
"""
