name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    # scripts/test installs Debian's packages. Ubuntu has Chromium only as a snap.
    container:
      image: python:3.11-bookworm
      options: --init --shm-size=1g
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Keep the downloaded packages and models
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/pip
            ~/.cache/huggingface
          key: ${{ matrix.runner }}-${{ hashFiles('requirements/*.lock', 'rag_project/environment.py') }}
          restore-keys: ${{ matrix.runner }}-
      - run: .ci/run

  docker:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build the image, and start it with its database
        run: |
          echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env
          docker compose build --build-arg OCR_LANGUAGES="eng chi_sim"
          docker compose up --wait --wait-timeout 1200
      - name: Open the portal, add a document and ask about it
        run: |
          curl --fail --silent --show-error --location --output /dev/null http://127.0.0.1:8000/
          docker compose exec -T web sh -c 'echo "Staff get 27 days of leave a year." > /tmp/leave.md'
          docker compose exec -T web footnote ingest /tmp/leave.md --collection Handbook
          docker compose exec -T web footnote ask "How many days of leave do staff get?" > answer.txt
          grep "27 days" answer.txt
          docker compose exec -T web footnote doctor
      - if: failure()
        run: docker compose logs
