# The hooks use the tools in .venv, which `make lint` sets up, so they are the versions that CI runs.
# Turn them on with `pre-commit install`.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        types: [python]
        pass_filenames: false
      - id: lint-imports
        name: import-linter
        entry: .venv/bin/lint-imports
        language: system
        types: [python]
        pass_filenames: false
      - id: api-reference
        name: API reference
        entry: .venv/bin/python docs/make_api.py
        language: system
        files: ^(plugin|integrations|docs)/.*\.py$
        pass_filenames: false
