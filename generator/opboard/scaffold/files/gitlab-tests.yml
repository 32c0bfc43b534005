spec:
  inputs:
    opboard-run:
      description: A pipeline to add to the status site, besides those that it lacks
      default: ""
      regex: ^\d*$
---
include:
  - local: /.gitlab/opboard/site.yml
    inputs:
      run: "$[[ inputs.opboard-run ]]"

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

# A starting point: change the script to install and test your project.
test:
  image: python:3.13
  script:
    - pip install pytest pytest-reportlog .
    # The report log is written test by test, so it survives a crash that leaves no XML.
    - pytest -v --junitxml=reports/junit.xml --report-log=reports/report-log.jsonl
  artifacts:
    when: always
    paths: [reports/] # the API serves only what is listed here
    reports:
      junit: reports/junit.xml
