name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    # Ubuntu's own Chromium is a snap, and its AppArmor bars the namespaces that the sandbox's tests need.
    container:
      image: node:${{ matrix.node }}-trixie
      options: --init --privileged --shm-size 1g
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # For llama.cpp.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  # The suite lays the tarball out by hand, to be quick. Here npm does it, in each way that the docs give.
  install:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        from: [tarball, git]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - if: matrix.from == 'tarball'
        run: npm ci && npm pack && npm install -g ./heddle-*.tgz
      - if: matrix.from == 'git'
        run: npm pack "git+file://$GITHUB_WORKSPACE#$GITHUB_SHA" && npm install -g ./heddle-*.tgz
      - working-directory: ${{ runner.temp }}
        run: |
          heddle start &
          curl --fail --retry 30 --retry-delay 3 --retry-all-errors http://127.0.0.1:3000/sign-in
          kill $! && wait $!

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    defaults:
      run:
        working-directory: deploy
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: printf 'POSTGRES_PASSWORD=%s\nHEDDLE_SECRET_KEY=%s\n' "$(openssl rand -hex 32)" "$(openssl rand -hex 32)" > .env
      - run: docker compose up --build --detach
      - run: curl --fail --retry 30 --retry-delay 3 --retry-all-errors http://127.0.0.1:3000/readyz
      - run: docker compose exec -T server heddle doctor
      - if: failure()
        run: docker compose logs
