GO ?= go
GOLANGCI_LINT ?= golangci-lint
ACTIONLINT ?= actionlint

.PHONY: build test fixtures demo race soak bench pack generate lint current compatible dist installable verify

build: ## Build bin/crdshift.
	$(GO) build -o bin/crdshift ./cmd/crdshift

# These are modules of their own, so that the converters which they compare with stay out of the product's dependencies.
PEER_MODULES = e2e/kueue e2e/clusterapi

# The demo is left to the test of the README, which runs make demo.
test: ## Run the tests. They need nothing but Go.
	$(GO) test -timeout 30m $$($(GO) list -e ./... | grep -v /e2e/demo$$)
	for module in $(PEER_MODULES); do $(GO) -C $$module test -timeout 30m || exit; done
	$(GO) -C tools test ./lifecycle

# After a change to a converter: make fixtures FLAGS=--scaffold, and review what it writes.
FIXTURES = bin/crdshift fixtures --min-coverage 100 --fuzz 300 $(FLAGS)
fixtures: build ## Check the built-in converters against their golden files and the laws.
	$(FIXTURES) fixtures/testdata/spark
	$(FIXTURES) fixtures/testdata/kudo
	$(FIXTURES) --rules examples/rules/rules.yaml --crd examples/rules/crd.yaml examples/fixtures
ifdef CRDSHIFT_CORPUS
	$(FIXTURES) --crd "$(CRDSHIFT_CORPUS)/flink/crds" fixtures/testdata/flink
	$(FIXTURES) --crd "$(CRDSHIFT_CORPUS)/apache-spark/crds" fixtures/testdata/apache-spark
else
	@echo 'Set CRDSHIFT_CORPUS to check Flink and Apache Spark too: their CRDs are not in this repository.'
endif

demo: ## Migrate stored objects on an in-process API server, and show etcd before and after.
	$(GO) -C e2e/demo test

# The detector makes a test ten times slower, so it gets the packages that start goroutines or share state between them,
# and those tests of the larger ones that do. The corpus and the damaged snapshots add inputs but no concurrency.
RACE = CRDSHIFT_CORPUS= GORACE=atexit_sleep_ms=0 $(GO) test -race -short -timeout 30m
RACE_PACKAGES = ./cmd/internal/authority ./cmd/internal/crdwatch ./cmd/internal/server ./conversion/webhook \
	./internal/engine/memo ./internal/engine/remote ./internal/ordered ./migrate/cluster ./migrate/internal/runner ./migrate/internal/upgrade ./migrate/snapshot ./migrate/velero
RACE_TESTS = TestRoundTrip TestServingGivesTheSameBytes TestManifestsAgreeWithTheWebhook \
	TestASoundConverterPasses TestALongFileConvertsLikeAShortOne \
	TestMigrateResumes TestShardsTrimOnlyWhenAllAreDone TestMigrateStopsWhenStorageChangesBack TestRestoreUndoesALoss \
	TestServeFollowsTheStorageVersion TestServeReloadsItsCertificate
race: ## Run the tests of concurrent code under the race detector.
	$(RACE) -skip '^TestDamageBeforeTheHash$$' $(RACE_PACKAGES)
	@for name in $(RACE_TESTS); do grep -rq --include='*_test.go' "^func $$name(" . || { echo "RACE_TESTS names $$name, which is gone."; exit 1; }; done
	$(RACE) -run "^($$(echo $(RACE_TESTS) | tr ' ' '|'))$$" ./e2e ./conversion ./fixtures ./migrate/files

soak: ## Take a million generated objects and 5,000 repositories through the laws. It needs the corpus, and about an hour.
	$(GO) test -timeout 0 ./conversion -seeds 1000
	$(GO) test -timeout 0 ./apis/packs -run 'AgainstTheirCRDs|KubernetesObjects' -objects 8500
	$(GO) -C e2e/clusterapi test -timeout 0 -run Agrees -objects 10000
	$(GO) test -timeout 0 ./migrate/files -run Generated -repositories 5000

bench: ## Measure the figures in docs/benchmarks.md.
	$(GO) test -run '^$$' -bench . -benchtime 10s ./conversion/webhook
	$(GO) test -run '^$$' -bench . -benchtime 1x -timeout 60m ./e2e

pack: ## Refresh a pack's lifecycle from its project's tags: make pack NAME=flux
	$(GO) -C tools run ./lifecycle $(NAME)
	$(GO) test ./apis/packs -run TableOfPacks -update
	$(GO) test ./deploy -run Pack -update

# The generators are pinned in tools/go.mod, outside the product's dependencies. Go keeps their binaries in its build cache.
tool = "$$($(GO) -C "$(CURDIR)/tools" tool -n $(1))"

# Descriptions are left out of the CRDs: they would quadruple their size.
generate: ## Regenerate deep copies, field-by-field conversions and CRDs.
	$(GO) -C tools build -o ../bin/ ./finish
	$(call tool,controller-gen) object paths='./apis/spark/...;./apis/kudo/...'
	$(call tool,conversion-gen) --skip-unsafe --go-header-file /dev/null --output-file zz_generated.conversion.go \
		./apis/spark/v1beta1 ./apis/spark/v1beta2 2>bin/conversion-gen.log || { cat bin/conversion-gen.log; exit 1; }
	bin/finish conversions apis/spark/*/zz_generated.conversion.go
	rm -rf bin/crds apis/crds/*.json deploy/chart/generated/*.json
	$(call tool,controller-gen) crd:maxDescLen=0,allowDangerousTypes=true,generateEmbeddedObjectMeta=true \
		paths='./apis/spark/v1beta1;./apis/spark/v1beta2;./apis/kudo/v1beta1;./apis/kudo/v1beta2' output:crd:dir=bin/crds
	bin/finish crds bin/crds apis/crds
	cp apis/crds/*.json deploy/chart/generated/
	cd examples/operator && $(call tool,controller-gen) object crd:maxDescLen=0 paths=./api/... output:crd:dir=config/crd/bases

# go.mod keeps localapi out of ./..., so it is named.
PACKAGES = ./... ./internal/testkit/localapi
lint: ## Vet and lint the Go code and the workflows.
	$(GO) vet $(PACKAGES)
	$(GO) -C tools vet ./...
	$(GOLANGCI_LINT) run $(PACKAGES)
	cd tools && $(GOLANGCI_LINT) run ./...
	for module in examples/operator $(PEER_MODULES); do (cd $$module && $(GO) vet ./... && $(GOLANGCI_LINT) run ./...) || exit; done
	$(ACTIONLINT) .github/workflows/*.yml

# Compares the tree before and after, so it also works with uncommitted changes.
current: ## Fail if go.mod or a generated file is out of date.
	$(GO) mod tidy -diff
	for module in tools $(PEER_MODULES); do $(GO) -C $$module mod tidy -diff || exit; done
	@sums() { find apis examples deploy/chart/generated -type f | sort | xargs cksum; }; before=$$(sums); \
	$(MAKE) --no-print-directory generate && [ "$$before" = "$$(sums)" ] || \
		{ echo 'Generated files were out of date: commit what `make generate` wrote.'; exit 1; }

compatible: ## Fail if a Go name that the last release's docs show has changed.
	GO=$(GO) tools/compatible.sh

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
dist: ## Build static binaries into archives in dist/, with checksums.
	GO=$(GO) tools/dist.sh $(PLATFORMS)

installable: ## Run the binary of an archive, and one installed from a clone, outside the checkout.
	GO=$(GO) tools/installable.sh

verify: test fixtures lint current compatible installable race ## Everything that CI checks.
