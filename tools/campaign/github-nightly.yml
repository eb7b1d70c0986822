# A nightly campaign in four shards, which resumes from last night's corpus. Copy it to .github/workflows/, and
# change the step "Build" and the two paths under `env` to suit the project. The step does not install GCC 16 and
# CMake 4.4, which building Plait needs: add them if the runner lacks them.
name: Nightly fuzzing

on:
  schedule:
    - cron: "0 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # Where FetchContent builds the command.
  COMMAND: build/_deps/plait-build/bin/plait
  BINARY: build/concurrency_tests

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          sudo apt-get update
          sudo apt-get install -y libboost-context-dev libcli11-dev libdw-dev libfmt-dev libgtest-dev \
            libxxhash-dev libpcre2-dev libcapstone-dev nlohmann-json3-dev
          cmake -S . -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo
          cmake --build build --parallel 4
          tar -czf build.tar.gz build
      - uses: actions/upload-artifact@v4
        with:
          name: build
          path: build.tar.gz
          retention-days: 1

  fuzz:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: build
      - run: sudo apt-get update && sudo apt-get install -y libboost-context-dev libdw1 && tar -xzf build.tar.gz
      - uses: actions/cache/restore@v4
        with:
          path: corpus
          key: plait-corpus-${{ github.run_id }}
          restore-keys: plait-corpus-
      # Status 1 means that failures were found, which the merge reports.
      - name: Fuzz
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          "$COMMAND" fuzz --time 5h --shard "$SHARD" --corpus corpus -- "$BINARY" || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: corpus

  merge:
    needs: [build, fuzz]
    if: always() && needs.build.result == 'success'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
      - run: sudo apt-get update && sudo apt-get install -y libboost-context-dev libdw1 && tar -xzf build/build.tar.gz
      - name: Merge
        run: |
          "$COMMAND" merge --corpus corpus --html summary.html --junit junit.xml shard-*/
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: corpus
          key: plait-corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results
          path: |
            summary.html
            junit.xml
            corpus
