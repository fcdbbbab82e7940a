# Publishes the catalog. In the repository's settings, set Pages to deploy from GitHub Actions.
#
# WARNING: a GitHub Pages site is public even if its repository is private, unless you restrict its access.
# The catalog holds every skill in full. To publish nothing, delete this file.
name: Skills catalog

on:
  push:
  workflow_dispatch:

permissions: {}

env:
  # The plugin is on no package index. This is its git URL, best with a commit: https://HOST/PATH@COMMIT
  PLUGIN_URL: ${{ vars.SKILLS_PLUGIN_URL || '@PLUGIN_URL@' }}

jobs:
  publish:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    concurrency: skills-catalog
    permissions:
      contents: read
      pages: write
      id-token: write
    env:
      ARTIFACT: github-pages-${{ github.run_attempt }}  # a second attempt cannot deploy under the name of the first
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # for each skill's last change
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "git+${PLUGIN_URL:?Set the repository variable SKILLS_PLUGIN_URL}"
      - id: pages
        uses: actions/configure-pages@v6
      - name: Build
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          mkdocs build --strict --site-dir "$RUNNER_TEMP/site"
          # Packed here because upload-pages-artifact leaves out dot folders, and installers read .well-known.
          tar -C "$RUNNER_TEMP/site" -cf "$RUNNER_TEMP/artifact.tar" .
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ env.ARTIFACT }}
          retention-days: 1
          path: ${{ runner.temp }}/artifact.tar
      - id: deploy
        uses: actions/deploy-pages@v5
        with:
          artifact_name: ${{ env.ARTIFACT }}
