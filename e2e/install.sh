#!/usr/bin/env bash
# Installs the agents that run.py drives into a folder. Needs Node.js 24, ripgrep and Python 3.11.
set -euo pipefail
folder=${1:?usage: e2e/install.sh FOLDER}

npm install --prefix "$folder" @anthropic-ai/claude-code @openai/codex @google/gemini-cli opencode-ai \
    @github/copilot cline@latest @earendil-works/pi-coding-agent
python3 -m venv "$folder/aider"
"$folder/aider/bin/pip" install aider-chat
# The mock checks signatures with it.
"$folder/aider/bin/pip" install --target "$folder/python" botocore
