name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python tools/run.py build --all
      - uses: actions/upload-artifact@v4
        with:
          name: extension
          path: build/*.zip
          if-no-files-found: error

  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { blender: "4.2", python: "3.11" }
          - { blender: "4.5", python: "3.11" }
          - { blender: "5.2", python: "3.13" }
    runs-on: ubuntu-latest
    container: python:${{ matrix.python }}-bookworm
    timeout-minutes: 45
    env:
      # Other people's files are not in the repository. Any other test that cannot run fails.
      LUANTI_OBJ_CORPUS: none
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run ${{ matrix.blender }}
