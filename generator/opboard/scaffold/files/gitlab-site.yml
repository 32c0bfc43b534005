spec:
  inputs:
    run:
      description: A pipeline to add, besides those that the history lacks
      default: ""
      regex: ^\d*$
---
.opboard:
  stage: .post
  image: python:3.13
  inherit:
    default: false
  dependencies: []
  variables:
    GIT_STRATEGY: clone
    OPBOARD_RUN: "$[[ inputs.run ]]"
    OPBOARD_INSTALL: <<install|json>>
    OPBOARD_HISTORY: <<(bucket or ".opboard-history")|json>>
    OPBOARD_DATA_BRANCH: <<("" if bucket else "opboard-history")|json>>
  before_script:
    - pip install --quiet -- "$OPBOARD_INSTALL"

# Ends each pipeline of the default branch, whether or not its tests passed: stores the pipeline and
# any that were missed, and builds the status site.
opboard:
  extends: .opboard
  resource_group: opboard
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
<% if not bucket %>
  # Keep "Use separate caches for protected branches" on, or any branch could forge this one.
  cache:
    key: opboard-analysis
    paths: [.opboard-history/cache/]
<% endif %>
  script:
    - >-
      opboard sync gitlab --run "${OPBOARD_RUN:-$CI_PIPELINE_ID}"
      --history "$OPBOARD_HISTORY" --data-branch "$OPBOARD_DATA_BRANCH"
    - opboard build --allow-empty --history "$OPBOARD_HISTORY" --out opboard-site
    - >-
      [ -z "$OPBOARD_WEBHOOK_URL" ] ||
      opboard notify --history "$OPBOARD_HISTORY" --data-branch "$OPBOARD_DATA_BRANCH"
<% if publish == "pages" %>
      --site-url "$CI_PAGES_URL"
<% endif %>
      || echo "The digest was not posted."
<% if publish == "pages" %>
  pages:
    publish: opboard-site
<% endif %>
  artifacts:
    paths: [opboard-site]
    expire_in: <<"1 day" if publish == "pages" else "1 week">>

# Keeps one comment on each merge request up to date. Whoever can push a branch can read its token.
opboard-comment:
  extends: .opboard
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $OPBOARD_COMMENT_TOKEN
      when: always
<% if not bucket %>
  cache:
    key: opboard-analysis
    paths: [.opboard-history/cache/]
    policy: pull
<% endif %>
  script:
    - >-
      GITLAB_TOKEN="$OPBOARD_COMMENT_TOKEN" opboard comment
      --history "$OPBOARD_HISTORY" --data-branch "$OPBOARD_DATA_BRANCH"
