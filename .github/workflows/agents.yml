# Records the conformance cases again on each agent's newest release, and fails if anything changed.
name: Newest agents

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  record:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - {agent: claude-code, package: "@anthropic-ai/claude-code"}
          - {agent: codex, package: "@openai/codex"}
          - {agent: copilot, package: "@github/copilot"}
          - {agent: gemini-cli, package: "@google/gemini-cli"}
          - {agent: opencode, package: opencode-ai}
    env:
      AGENT: ${{ matrix.agent }}
      PACKAGE: ${{ matrix.package }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: pip install -e '.[test]' && npm install --global "$PACKAGE@latest"
      - run: python tests/record.py --agent "$AGENT"
      - run: git diff --exit-code
