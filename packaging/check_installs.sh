#!/usr/bin/env bash
# Installs a wheel, and then the git repository, in a fresh environment, and runs each outside the checkout.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/.." && pwd)
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

uv build -q --wheel -o . "$ROOT"
uv venv -q --seed --python "$(<"$ROOT/.python-version")" environment
uv pip install -q --python environment ./*.whl
environment/bin/sonargui self-test

environment/bin/pip install -q --force-reinstall --no-deps "git+file://$ROOT"
environment/bin/sonargui example survey
environment/bin/sonargui fit survey/train -o model.h5
environment/bin/sonargui classify model.h5 survey/new -o result.csv
environment/bin/sonargui report model.h5 -o report.html
