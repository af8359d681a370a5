name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/check.yml

  release:
    needs: check
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Require the version that the SDKs ask for
        run: test "$GITHUB_REF_NAME" = "v$(make --silent version)"
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
      - name: Tag the Go SDK, which is a module of its own
        run: git push origin "HEAD:refs/tags/sdk/go/$GITHUB_REF_NAME"

  release-terraform:
    needs: release
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Import the key that signs the checksums
        run: |
          gpg --batch --import <<<"$GPG_PRIVATE_KEY"
          gpg --list-secret-keys --with-colons | awk -F: '$1 == "fpr" { print "GPG_FINGERPRINT=" $10; exit }' >>"$GITHUB_ENV"
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean --config .goreleaser.terraform.yml
        env:
          GITHUB_TOKEN: ${{ secrets.TERRAFORM_RELEASE_TOKEN }}
