# Keeps one comment on each pull request up to date with its skills review.
# It is a workflow of its own because the token of a pull request from a fork cannot write. GitHub runs it from the
# default branch. It checks nothing out, runs nothing from the pull request, and takes only text from the artifact.
name: Skills comment

on:
  workflow_run:
    workflows: [Skills review]
    types: [completed]

permissions: {}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    concurrency: skills-comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}
    permissions:
      actions: read
      pull-requests: write
    steps:
      - name: Keep one comment up to date
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          RUN: ${{ github.event.workflow_run.id }}
          ARTIFACT: skills-comment-${{ github.event.workflow_run.run_attempt }}
          HEAD_REPOSITORY: ${{ github.event.workflow_run.head_repository.full_name }}
          HEAD_BRANCH: ${{ github.event.workflow_run.head_branch }}
          HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
        run: |
          cd "$RUNNER_TEMP"
          api="repos/$GITHUB_REPOSITORY"
          marker='<!-- mkdocs-skills-review -->'
          list() { gh api --paginate "$api/$1?per_page=100"; }
          stop() { echo "No comment: $1"; exit 0; }

          # The event says which pull request this is. The artifact has no say in that.
          number=$(list pulls | jq --slurp '[.[][] | select(.head | .sha == env.HEAD_SHA
            and .ref == env.HEAD_BRANCH and .repo.full_name == env.HEAD_REPOSITORY)] | select(length == 1)[0].number')
          [ -n "$number" ] || stop "this commit is not the head of exactly one open pull request."

          artifact=$(list "actions/runs/$RUN/artifacts" | jq --slurp '[.[].artifacts[]
            | select(.name == env.ARTIFACT and .size_in_bytes < 100000)][0].id // empty')
          [ -n "$artifact" ] || stop "the review left no text, or too much."

          # The archive is never unpacked, so no path or link in it is followed.
          gh api "$api/actions/artifacts/$artifact/zip" > artifact.zip
          head -c 64000 <(unzip -p artifact.zip comment.md) > review.md
          [ -s review.md ] || stop "the artifact holds no review."

          {
            echo "$marker"
            if [ "$HEAD_REPOSITORY" != "$GITHUB_REPOSITORY" ]; then
              echo "<sub>For $HEAD_SHA. A fork that edits the workflows can write what follows.</sub>"
            else
              echo "<sub>For $HEAD_SHA.</sub>"
            fi
            echo
            cat review.md
          } | jq --raw-input --slurp '{body: .}' > comment.json

          existing=$(list "issues/$number/comments" | jq --slurp --arg marker "$marker" '[.[][]
            | select(.user.login == "github-actions[bot]" and (.body | contains($marker)))][0].id // empty')
          if [ -n "$existing" ]; then
            gh api --silent --method PATCH "$api/issues/comments/$existing" --input comment.json
          elif grep -qF "$marker" review.md; then  # a review in which nothing changed has no marker
            gh api --silent --method POST "$api/issues/$number/comments" --input comment.json
          fi
