# Publishes the catalog. In the repository's settings, set Pages to deploy from GitHub Actions.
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
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # for each skill's last change
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "git+${PLUGIN_URL:?Set the repository variable SKILLS_PLUGIN_URL}"
      - id: pages
        uses: actions/configure-pages@v5
      - name: Build
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          mkdocs build --strict --site-dir "$RUNNER_TEMP/site"
          # Packed here because upload-pages-artifact leaves out dot folders, and installers read .well-known.
          tar -C "$RUNNER_TEMP/site" -cf "$RUNNER_TEMP/artifact.tar" .
      - uses: actions/upload-artifact@v4
        with:
          name: github-pages
          path: ${{ runner.temp }}/artifact.tar
      - id: deploy
        uses: actions/deploy-pages@v4
