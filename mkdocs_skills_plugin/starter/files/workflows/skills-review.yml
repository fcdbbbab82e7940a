# Shows what a pull request does to what agents are told.
# It runs on every pull request: a change about something else can carry a skill.
# No job has a secret, and the one job that may write checks nothing out.
name: Skills review

on: pull_request

permissions: {}

concurrency:
  group: skills-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  # The plugin is on no package index. This is its git URL, best with a commit: https://HOST/PATH@COMMIT
  PLUGIN_URL: ${{ vars.SKILLS_PLUGIN_URL || '@PLUGIN_URL@' }}
  FAIL_ON: capped,ignored,hidden-text
  BASE_BRANCH: ${{ github.base_ref }}

jobs:
  review:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      comment: ${{ steps.summary.outputs.comment }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Fetch the base and the history
        env:
          TOKEN: ${{ github.token }}
        run: |
          GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)"
          export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" GIT_CONFIG_VALUE_0
          git fetch --quiet --no-tags --depth=2147483647 origin "+refs/heads/$BASE_BRANCH:refs/remotes/origin/$BASE_BRANCH"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "git+${PLUGIN_URL:?Set the repository variable SKILLS_PLUGIN_URL}"
      - name: Use the base's settings, so that a change cannot choose how it is reviewed
        run: |
          rm -rf mkdocs.yml mkdocs.yaml
          git show "origin/$BASE_BRANCH:mkdocs.yml" > mkdocs.yml || rm mkdocs.yml
      - name: Summary
        id: summary
        run: |
          mkdocs-skills diff "origin/$BASE_BRANCH" HEAD --format markdown --fail-on "$FAIL_ON" > "$RUNNER_TEMP/comment.md" || [ $? = 1 ]
          cat "$RUNNER_TEMP/comment.md" >> "$GITHUB_STEP_SUMMARY"
          echo "comment=$(base64 -w0 "$RUNNER_TEMP/comment.md")" >> "$GITHUB_OUTPUT"
      - name: Annotations and the gate
        run: mkdocs-skills diff "origin/$BASE_BRANCH" HEAD --format github --fail-on "$FAIL_ON"

  comment:
    needs: review
    # A fork's token cannot write. Its review is in the job's summary and annotations.
    if: ${{ !cancelled() && needs.review.outputs.comment && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - name: Keep one comment up to date
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          COMMENT: ${{ needs.review.outputs.comment }}
        run: |
          marker='<!-- mkdocs-skills-review -->'
          file="$RUNNER_TEMP/comment.md"
          issues="repos/$GITHUB_REPOSITORY/issues"
          base64 -d <<< "$COMMENT" > "$file"
          ids=$(gh api "$issues/$NUMBER/comments" --paginate \
            --jq ".[] | select(.user.login == \"github-actions[bot]\" and (.body | contains(\"$marker\"))) | .id")
          if [ -n "$ids" ]; then
            grep -qF "$marker" "$file" || echo "$marker" >> "$file"
            gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$file"
          elif grep -qF "$marker" "$file"; then  # with no skill change there is no marker, and no comment
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$file"
          fi

  # A job of its own: MkDocs runs the hooks and extensions that the pull request's mkdocs.yml names.
  preview:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "git+${PLUGIN_URL:?Set the repository variable SKILLS_PLUGIN_URL}"
      - name: Build the preview
        run: SKILLS_BASE="origin/$BASE_BRANCH" mkdocs build --no-directory-urls --site-dir "$RUNNER_TEMP/preview"
      - uses: actions/upload-artifact@v4
        with:
          name: skills-preview
          path: ${{ runner.temp }}/preview
          retention-days: 14
