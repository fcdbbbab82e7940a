# Shows what a merge request does to what agents are told, and publishes the catalog. Needs GitLab 17.9 or later.
# It sets nothing for other jobs, so another pipeline can include it.

.skills:
  image: python:3.12
  needs: []
  inherit:
    default: [tags]
  variables:
    # The plugin is on no package index. This is its git URL, best with a commit: https://HOST/PATH@COMMIT
    # A CI/CD variable of the same name wins. Do not protect it, or merge requests will not see it.
    SKILLS_PLUGIN_URL: "@PLUGIN_URL@"
  before_script:
    - pip install "git+${SKILLS_PLUGIN_URL:?Set the CI/CD variable SKILLS_PLUGIN_URL}"
    # All of the history: it holds the base, and each skill's last change.
    - git fetch --quiet --no-tags --depth=2147483647 origin "$CI_COMMIT_SHA"
    # The first is set only in a merged results pipeline. Neither needs the target branch, which a fork may not have.
    - base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"

# It runs on every merge request: a change about something else can carry a skill.
skills-review:
  extends: .skills
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    FAIL_ON: @GATE@
  script:
    # With --base-settings, mkdocs.yml is the base's, so a change cannot choose how it is reviewed.
    - mkdocs-skills diff "$base" HEAD --base-settings --fail-on "$FAIL_ON" --format gitlab > skills-quality.json || [ $? = 1 ]
    - mkdocs-skills diff "$base" HEAD --base-settings --fail-on "$FAIL_ON"
  artifacts:
    when: always
    reports:
      codequality: skills-quality.json

# GitLab shows a report only by comparing it with the target branch's. The review holds only what is new, so that is empty.
skills-baseline:
  extends: .skills
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script: []
  script:
    - echo '[]' > skills-quality.json
  artifacts:
    reports:
      codequality: skills-quality.json

# A job of its own: MkDocs runs the hooks and extensions that the merge request's mkdocs.yml names.
skills-preview:
  extends: .skills
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - SKILLS_BASE="$base" mkdocs build --no-directory-urls --site-dir "$CI_PROJECT_DIR/skills-preview"
  artifacts:
    expose_as: Skills preview
    paths: [skills-preview/]
    expire_in: 14 days

# WARNING: a GitLab Pages site is public even if its project is private, unless Pages access control is on.
# The catalog holds every skill in full. To publish nothing, delete this job.
skills-pages:
  extends: .skills
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - SITE_URL="$CI_PAGES_URL" mkdocs build --strict --site-dir "$CI_PROJECT_DIR/skills-pages"
  pages:
    publish: skills-pages
  artifacts:
    paths: [skills-pages/]
