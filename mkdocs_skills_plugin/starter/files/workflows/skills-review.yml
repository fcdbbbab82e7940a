# Shows what a pull request does to what agents are told.
# It runs on every pull request: a change about something else can carry a skill.
# No job has a secret or may write. skills-comment.yml posts the comment, and finds this workflow by its name.
name: Skills review

on: pull_request

permissions: {}

concurrency:
  group: skills-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  # The plugin is on no package index. This is its git URL, best with a commit: https://HOST/PATH@COMMIT
  PLUGIN_URL: ${{ vars.SKILLS_PLUGIN_URL || '@PLUGIN_URL@' }}
  FAIL_ON: @GATE@
  BASE_BRANCH: ${{ github.base_ref }}

jobs:
  review:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Fetch the base and the history
        env:
          TOKEN: ${{ github.token }}
        run: |
          GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)"
          export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" GIT_CONFIG_VALUE_0
          git fetch --quiet --no-tags --depth=2147483647 origin "+refs/heads/$BASE_BRANCH:refs/remotes/origin/$BASE_BRANCH"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "git+${PLUGIN_URL:?Set the repository variable SKILLS_PLUGIN_URL}"
      # With --base-settings, mkdocs.yml is the base's, so a change cannot choose how it is reviewed.
      - name: Summary
        run: |
          mkdocs-skills diff "origin/$BASE_BRANCH" HEAD --base-settings --fail-on "$FAIL_ON" --format markdown \
            > "$RUNNER_TEMP/comment.md" || [ $? = 1 ]
          cat "$RUNNER_TEMP/comment.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        with:
          name: skills-comment-${{ github.run_attempt }}
          path: ${{ runner.temp }}/comment.md
          retention-days: 1
      - name: Annotations and the gate
        run: mkdocs-skills diff "origin/$BASE_BRANCH" HEAD --base-settings --fail-on "$FAIL_ON" --format github

  # A job of its own: MkDocs runs the hooks and extensions that the pull request's mkdocs.yml names.
  preview:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "git+${PLUGIN_URL:?Set the repository variable SKILLS_PLUGIN_URL}"
      - name: Build the preview
        run: SKILLS_BASE="origin/$BASE_BRANCH" mkdocs build --no-directory-urls --site-dir "$RUNNER_TEMP/preview"
      - uses: actions/upload-artifact@v6
        with:
          name: skills-preview
          path: ${{ runner.temp }}/preview
          include-hidden-files: true
          overwrite: true
          retention-days: 14
