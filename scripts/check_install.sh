#!/usr/bin/env bash
# Install from a wheel and from git, and open the demo from each, away from the checkout.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

uv build --quiet --out-dir dist "$project"
for source in dist/*.whl "git+file://$project"; do
    UV_TOOL_DIR="$scratch/tools" UV_TOOL_BIN_DIR="$scratch/bin" uv tool install --quiet --force "$source"
    "$project/.venv/bin/python" "$project/scripts/open_demo.py" "$scratch/bin/workbench"
    echo "The demo opens when installed from $source"
done
