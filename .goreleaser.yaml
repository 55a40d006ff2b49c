# The archives and the krew manifest of a release. The archives have the same names and contents as those of `make dist`.
version: 2
project_name: crdshift
builds:
  - main: ./cmd/crdshift
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # The binary takes its version from the tag, through Go's build information.
    flags: [-buildvcs=true, -trimpath]
    ldflags: [-s]
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  # tools/download.sh relies on these names.
  - name_template: "crdshift_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE, README.md, docs, examples/spark, examples/flux]
    format_overrides:
      - {goos: windows, formats: [zip]}
checksum:
  name_template: checksums.txt
changelog:
  disable: true # CHANGELOG.md has what users need
release:
  # The workflow publishes it once the image and the chart are pushed too.
  draft: true
  replace_existing_draft: true
  prerelease: auto
krews:
  - homepage: "https://github.com/{{ .Env.GITHUB_REPOSITORY }}"
    short_description: Move objects between API versions without data loss
    description: |
      Finds what blocks an upgrade that removes an API version, and migrates the
      objects in a cluster, a repository, an etcd snapshot or a Velero backup.
    # The workflow attaches the manifest to the release. Submitting it to an index is a pull request there.
    skip_upload: true
    repository: {owner: kubernetes-sigs, name: krew-index}
