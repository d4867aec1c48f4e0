# Builds the command, the wheel and the npm archive for each platform. A tag also gets a draft
# release with them.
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
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        # maturin checks which glibc the extension needs, but not the command, so both are built
        # in the manylinux image.
        include:
          - target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
          - target: aarch64-unknown-linux-gnu
            runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
          - target: aarch64-apple-darwin
            runner: macos-15
          - target: x86_64-apple-darwin
            runner: macos-15-intel
          - target: x86_64-pc-windows-msvc
            runner: windows-2025
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      - name: Keep line endings as committed
        if: runner.os == 'Windows'
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Use the image's Python
        if: matrix.container
        run: echo /opt/python/cp312-cp312/bin >> "$GITHUB_PATH"
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: Build the command
        run: cargo build --profile dist --locked --bin squeeze
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$(target/dist/squeeze --version)" = "squeeze ${GITHUB_REF_NAME#v}"
      - name: Build and pack
        env:
          BINARY: ${{ runner.os == 'Windows' && 'squeeze.exe' || 'squeeze' }}
          TARGET: ${{ matrix.target }}
        run: |
          python -m pip install 'maturin>=1.9.4,<2'
          python bindings/python/build_wheel.py "target/dist/$BINARY"
          mkdir dist "squeeze-$TARGET"
          cp bindings/python/target/wheels/*.whl dist
          cp "target/dist/$BINARY" LICENSE README.md "squeeze-$TARGET"
          tar -czf "dist/squeeze-$TARGET.tar.gz" "squeeze-$TARGET"
      - name: Test the wheel
        run: |
          python -m pip install --no-index dist/*.whl
          python -m unittest discover --start-directory bindings/python/tests
      - name: Pack and test the npm archive
        working-directory: bindings/node
        env:
          SQUEEZE_PACK_BINARY: ../../target/dist/${{ runner.os == 'Windows' && 'squeeze.exe' || 'squeeze' }}
          SQUEEZE_PACK_PROFILE: dist
          TARGET: ${{ matrix.target }}
        run: |
          npm ci --no-audit --no-fund
          npm pack
          archive=$(echo squeeze-filter-*.tgz)
          ./test-archive.sh "$archive"
          mv "$archive" "../../dist/${archive%.tgz}-$TARGET.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  vscode:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Pack the extension, with a tag's version
        working-directory: editors/vscode
        run: |
          npm ci --no-audit --no-fund
          if [[ $GITHUB_REF_TYPE == tag ]]; then npm pkg set "version=${GITHUB_REF_NAME#v}"; fi
          npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: vscode
          path: editors/vscode/squeeze.vsix
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [build, vscode]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz *.tgz *.whl *.vsix > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
