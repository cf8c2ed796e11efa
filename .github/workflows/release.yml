# Builds the program and the Python wheel for each system. A tag such as v0.2.0 puts them in a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux-x86_64, runner: ubuntu-24.04 }
          - { system: linux-arm64, runner: ubuntu-24.04-arm }
          - { system: macos-x86_64, runner: macos-15-intel }
          - { system: macos-arm64, runner: macos-15 }
          - { system: windows-x86_64, runner: windows-2022 }
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"

      # A program needs a C library at least as new as the one that it was linked against. On Linux both the
      # program and the wheel are therefore built in a manylinux container, which has glibc 2.28.
      - name: Build the wheel, and on Linux the program
        uses: PyO3/maturin-action@v1
        with:
          args: --release --out wheels
          manylinux: "2_28"
          rust-toolchain: stable
          before-script-linux: cargo build --release --locked
      - name: Build the program
        if: runner.os != 'Linux'
        run: cargo build --release --locked

      - name: Pack the program
        env:
          SYSTEM: ${{ matrix.system }}
        run: |
          mkdir -p dist "$RUNNER_TEMP/bob-$SYSTEM"
          program=bob format=gztar
          if [ "$RUNNER_OS" = Windows ]; then program=bob.exe format=zip; fi
          cp -r "target/release/$program" README.md LICENSE CREDITS.md docs tunes "$RUNNER_TEMP/bob-$SYSTEM"
          python -c 'import shutil, sys; shutil.make_archive(*sys.argv[1:])' "dist/bob-$SYSTEM" "$format" "$RUNNER_TEMP" "bob-$SYSTEM"

      - name: Check that the program, the wheel's command and Python trade the same solo
        run: |
          python -m pip install --no-index wheels/*.whl
          trade=(trade tunes/solos.abc --piece 1 --chart tunes/blues.txt --seed 1)
          target/release/bob "${trade[@]}" -o program.mid
          bob "${trade[@]}" -o command.mid
          python -c 'import bob; bob.trade("tunes/solos.abc", piece=1, chart="tunes/blues.txt", seed=1).save("python.mid")'
          cmp program.mid command.mid
          cmp program.mid python.mid
          cp wheels/*.whl dist

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: dist
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          compgen -G "dist/band_out_of_a_box-${GITHUB_REF_NAME#v}-*.whl" || { echo "The tag is not Cargo.toml's version."; exit 1; }
          (cd dist && sha256sum -- * >SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "BoB ${GITHUB_REF_NAME#v}" --notes "See CHANGELOG.md." dist/*
