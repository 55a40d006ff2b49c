# A tag such as v1.2.3 publishes the archives, the image, the chart and a krew manifest. See docs/install.md.
name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make test fixtures

  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write # the release
      packages: write # the image and the chart
    env:
      REGISTRY: ghcr.io
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # GoReleaser and go build read the tags
          persist-credentials: false # .git is copied into the image's build
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - name: Name the image and the chart
        run: |
          {
            echo "VERSION=${GITHUB_REF_NAME#v}"
            echo "IMAGE=$REGISTRY/${GITHUB_REPOSITORY,,}"
            echo "CHARTS=oci://$REGISTRY/${GITHUB_REPOSITORY_OWNER,,}/charts"
          } >>"$GITHUB_ENV"

      - name: Build the archives and the krew manifest, into a draft release
        uses: goreleaser/goreleaser-action@v6
        with:
          version: "~> v2"
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ github.token }}

      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ${{ env.REGISTRY }}
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Push the image
        uses: docker/build-push-action@v6
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ env.IMAGE }}:${{ env.VERSION }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}

      - uses: azure/setup-helm@v4
      - name: Package the chart, with this release's image as its default
        run: |
          cp -R deploy/chart "$RUNNER_TEMP/chart"
          sed -i "s|^  repository: crdshift$|  repository: $IMAGE|" "$RUNNER_TEMP/chart/values.yaml"
          helm package "$RUNNER_TEMP/chart" --version "$VERSION" --app-version "$VERSION" --destination dist
          helm template "dist/crdshift-$VERSION.tgz" --kube-version 1.34 | grep -F "image: \"$IMAGE:$VERSION\""
      - name: Push the chart, and publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          helm registry login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm push "dist/crdshift-$VERSION.tgz" "$CHARTS"
          gh release upload "$GITHUB_REF_NAME" "dist/crdshift-$VERSION.tgz" dist/krew/crdshift.yaml
          gh release edit "$GITHUB_REF_NAME" --draft=false
