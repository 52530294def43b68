# GitHub disables a workflow with a schedule after 60 idle days in a public repository. These jobs
# have a file of their own so that testing and publishing carry on.
name: Weekly

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Readers do not have our pins. Lax mode runs every cell and its checks, but lets another release
  # print a table differently.
  other-versions:
    name: ${{ matrix.name }} versions
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Newest, python: "3.x", pins: "" }
          - { name: Colab's, python: "3.13", pins: "-r requirements-colab.txt" }
    env:
      LOSSES_STRICT: "1"
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ".[widgets,lab,images,photo,recipes]" pytest nbval hypothesis ${{ matrix.pins }}
      - run: python -m pip install --no-deps -r requirements-peers.txt
      - run: python -m pytest tests/core
      - if: ${{ !cancelled() }}
        run: python -m pytest --nbval-lax --nbval-current-env book/*.ipynb book/reference/*.ipynb

  # The commands that the page "Running the book" gives for Windows.
  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m venv .venv-book
      - run: .\.venv-book\Scripts\python -m pip install -r requirements-book.txt
      - run: .\.venv-book\Scripts\jupyter-book build . --all --warningiserror
      - run: python -m venv .venv
      - run: .\.venv\Scripts\python -m pip install -r requirements.txt
      - run: .\.venv\Scripts\python -m pytest --nbval-lax --nbval-current-env book/focal-loss.ipynb
