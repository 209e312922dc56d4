name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

jobs:
  test:
    uses: ./.github/workflows/test.yml
    permissions:
      contents: read
      pull-requests: read

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version-file: .python-version
      - name: Build the wheel
        run: |
          scripts/install-uv
          .tools/bin/uv build --wheel
      - name: Check that it runs, and has the tag's version
        run: |
          python -m pip install dist/*.whl
          test "$(tcid --version)" = "tcid ${GITHUB_REF_NAME#v}"
          tcid pairs scripts/sample | grep --count score
      - name: Build the image, and check that it runs
        run: |
          version=${GITHUB_REF_NAME#v}
          docker build --tag "tcid:$version" .
          docker run --rm "tcid:$version" tcid-bot --help
          docker save --output "dist/tcid-$version-image.tar" "tcid:$version"
          gzip dist/*.tar
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  # The only job that can write runs none of the project's code or dependencies.
  draft:
    needs: [test, build]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist/
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes "See CHANGELOG.md."
