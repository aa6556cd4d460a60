# The gate on GitLab. Keep this file in a project of its own, and name it as your project's "CI/CD configuration file".
# It needs:
# - the variable GATE_IMAGE, an image that you trust, with truegreen, Git and your project's tools;
# - "Pipelines must succeed", and `approval` as a protected environment to which only maintainers may deploy;
# - for messages, the masked variable TRUEGREEN_WEBHOOK, with the environment scope `notify`.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

stages: [test, approve, deploy]

gate:
  stage: test
  image: $GATE_IMAGE
  variables:
    GIT_DEPTH: 0
  cache:
    key: truegreen-$CI_COMMIT_REF_SLUG
    paths: [.truegreen/results.tar]
    when: always
  before_script:
    - npm ci
  script:
    - |
      # GitLab keeps only what lies in the checkout, where the change could have put results of its own.
      if [ -n "$(git ls-files .truegreen)" ]; then echo "The change may not hold .truegreen"; exit 1; fi
      mkdir -p .truegreen .git/info && echo /.truegreen >>.git/info/exclude
      export TRUEGREEN_HOME="$(mktemp -d)"
      if [ -f .truegreen/results.tar ]; then tar -xf .truegreen/results.tar -C "$TRUEGREEN_HOME"; fi

      if [ -n "${CI_MERGE_REQUEST_IID:-}" ]; then blocks=approval; else blocks=stop; fi
      code=0
      truegreen check --fail-on $blocks --output json=.truegreen/verdict.json --output junit=.truegreen/junit.xml || code=$?
      (cd "$TRUEGREEN_HOME" && tar -cf - trees/*/results) >.truegreen/results.tar || rm .truegreen/results.tar

      case $code in
        0) rule='when: on_success}]' ;;
        3) rule='when: manual, allow_failure: false}], environment: approval' ;;
        *) exit $code ;;
      esac
      echo "workflow: {rules: [{when: always}]}" >.truegreen/approval.yml
      echo "approve: {script: ['true'], variables: {GIT_STRATEGY: none}, rules: [{$rule}" >>.truegreen/approval.yml
  artifacts:
    when: always
    paths: [.truegreen/verdict.json, .truegreen/approval.yml]
    reports:
      junit: .truegreen/junit.xml

# Waits for a maintainer to start `approve`, if the verdict needs that. A later push gets a pipeline of its own.
approval:
  stage: approve
  rules:
    - if: $CI_MERGE_REQUEST_IID
  trigger:
    include:
      - artifact: .truegreen/approval.yml
        job: gate
    strategy: depend

notify:
  stage: approve
  image: $GATE_IMAGE
  when: always
  allow_failure: true
  environment:
    name: notify
    action: access
  variables:
    GIT_STRATEGY: empty
  script:
    - truegreen ci notify .truegreen/verdict.json

deploy:
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - echo "Deploy here"
