package e2e

import (
	"encoding/base64"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/webhook"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

var wholeUpgrades = flag.Bool("whole-upgrades", false, "install all of each release's CRDs, and at every stage kill the migration after each write") //nolint:gochecknoglobals // a flag

// operator is a real project, whose CRDs are in the corpus.
type operator struct {
	tenant
	pack string
	// used are the kinds that have objects. Unless -whole-upgrades is given, only their CRDs are installed.
	used []api
	// conversion takes the place of the one in a CRD that has a webhook.
	conversion *jsontree.Value
	stages     []stage // those that are done
}

// stage is the removal of one version, which a kind's objects still use.
type stage struct {
	api
	target, release string // as the pack and the corpus spell it
	old, current    string
	flags           []string
	// blockers are those beside the three that the stage's own objects give.
	blockers []string
	// killed and asJob say how the migration is run, if not plainly.
	killed, asJob bool
	// last also shows what breaks without it.
	last bool
}

// name is that of the stage's owner, its dependent and its release.
func (s stage) name() string { return "for-" + strings.ReplaceAll(s.target, ".", "-") }

// neglected is the same for those that come too late for the migration.
func (s stage) neglected() string { return s.name() + "-neglected" }

// testRealUpgrades takes each project through its stages, and then starts the garbage collector.
func testRealUpgrades(t *testing.T, c *testCluster) {
	corpus.Files(t, "releases")
	upgrades := map[string]func(*operator){"strimzi": upgradeStrimzi, "flux": upgradeFlux, "external-secrets": upgradeExternalSecrets}
	var operators []*operator
	if !t.Run("of", func(t *testing.T) {
		for pack, upgrade := range upgrades {
			o := &operator{pack: pack}
			operators = append(operators, o)
			t.Run(pack, func(t *testing.T) {
				t.Parallel()
				o.tenant = c.in(t, pack)
				upgrade(o)
			})
		}
	}) {
		return
	}
	operators = slices.DeleteFunc(operators, func(o *operator) bool { return o.stages == nil }) // -run left it out
	c = c.of(t)
	c.collectGarbage()
	for _, o := range operators {
		o.testCluster = c
		o.deleteOwners()
	}
	for _, o := range operators {
		o.assertCollected()
	}
}

func upgradeFlux(o *operator) {
	var (
		release = api{"helm.toolkit.fluxcd.io", "HelmRelease", "helmreleases", `{interval: 1m, chart: {spec: {chart: a, sourceRef: {kind: HelmRepository, name: a}}}}`}
		git     = api{"source.toolkit.fluxcd.io", "GitRepository", "gitrepositories", `{interval: 1m, url: "https://example.org/a.git"}`}
		images  = api{"image.toolkit.fluxcd.io", "ImageRepository", "imagerepositories", `{interval: 1m, image: example.org/a}`}
	)
	o.used = []api{release, git, images}
	o.install("v2.0.0")
	o.assertStop("2.9", "flux@2.6")
	valuesFile := jsontree.Keys("spec", "chart", "spec", "valuesFile")
	o.applyAs("person", release, release.object("v2beta1", "values").Set(valuesFile, parse("a.yaml")))
	o.applyAs("person", images, images.object("v1beta2", "stored"))

	const keep = "--answer=flux/pruned-fields=keep"
	// Nothing is removed by 2.6, but it stores v2 with no webhook. Its CRDs say so, and the pack can only warn.
	assertEqual(o.t, "the pack's view of 2.6", brief(o.crdshift(0, "status", "--cluster", "-n", o.namespace, "--for=flux@2.6", keep)), []string{"warning dropped-field values spec.chart.spec.valuesFile"})
	assertEqual(o.t, "the CRDs' view of 2.6", blockers(o.crdshift(1, "status", "--cluster", "--for", o.folder("v2.6.0")+"/helm.toolkit.fluxcd.io_helmreleases.yaml", keep)), []string{"dropped-field"})
	o.crdshift(0, "migrate", "--for=flux@2.6", "--rewrite", keep)
	if *wholeUpgrades {
		o.install("v2.3.0")
	}
	o.install("v2.6.0")
	o.remove(stage{api: release, target: "2.7", release: "v2.7.0", asJob: true, old: "v2beta1", current: "v2", blockers: []string{"stored-version-removed"}})
	o.remove(stage{api: git, target: "2.8", release: "v2.8.0", old: "v1beta2", current: "v1"})
	o.remove(stage{api: images, target: "2.9", release: "v2.9.0", last: true, old: "v1beta2", current: "v1", blockers: []string{"stored-version-removed"}})
	assertEqual(o.t, "the values files", o.get(o.path(release, "v2", "values")).At(valuesFile.Parent()).Get("valuesFiles"), parse(`[a.yaml]`))
}

func upgradeExternalSecrets(o *operator) {
	secret := api{"external-secrets.io", "ExternalSecret", "externalsecrets", `{secretStoreRef: {name: a}, target: {name: a}, data: [{secretKey: a, remoteRef: {key: a}}]}`}
	o.used = []api{secret}
	// The pack's rules stand in for the operator's webhook.
	var pack []byte
	for _, file := range must.Get(filepath.Glob("../apis/packs/external-secrets/*.yaml")) {
		pack = slices.Concat(pack, []byte("\n---\n"), must.Get(os.ReadFile(file)))
	}
	registry := must.Get(new(conversion.Registry).WithRules("pack.yaml", pack))
	for _, crd := range slices.Concat(o.crds("v0.16.2"), o.crds("v0.15.1")) {
		registry = must.Get(registry.WithCRDs(crd.Append(nil)))
	}
	address, ca := serveTLS(o.t, &webhook.Handler{Registry: registry})
	o.conversion = parse(`{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s}}}`, address, base64.StdEncoding.EncodeToString(must.Get(os.ReadFile(ca))))

	// An object from the days when v1alpha1 was stored.
	for _, crd := range o.crds("v0.15.1") {
		if crd.Get("metadata").Get("name").Text() == secret.crd() {
			o.testCluster.install(crd.Update(jsontree.Keys("spec", "versions").Child(jsontree.Any()), func(v *jsontree.Value) *jsontree.Value {
				return v.With("storage", jsontree.NewBool(v.Get("name").Text() == "v1alpha1"))
			}))
		}
	}
	o.applyAs("person", secret, secret.object("v1alpha1", "early").Set(jsontree.Keys("spec", "dataFrom"), parse(`[{key: all}]`)))
	o.install("v0.15.1")
	o.assertStop("0.17", "external-secrets@0.16")
	o.remove(stage{api: secret, target: "0.16", release: "v0.16.2", old: "v1alpha1", current: "v1beta1", blockers: []string{"stored-version-removed"}})
	o.remove(stage{api: secret, target: "0.17", release: "v0.17.0", last: true, old: "v1beta1", current: "v1", blockers: []string{"stored-version-removed"}})
	assertEqual(o.t, "the moved field", o.get(o.path(secret, "v1", "early")).Get("spec").Get("dataFrom").Items()[0].Get("extract").Get("key").Text(), "all")
}

func upgradeStrimzi(o *operator) {
	var (
		topic = api{"kafka.strimzi.io", "KafkaTopic", "kafkatopics", `{partitions: 1}`}
		user  = api{"kafka.strimzi.io", "KafkaUser", "kafkausers", `{authorization: {type: simple, acls: [{resource: {type: topic, name: a}, operation: Read}]}}`}
	)
	o.used = []api{topic, user}
	o.install("v0.48.0")
	o.assertStop("1.0", "strimzi@0.51")
	o.applyAs("person", user, user.object("v1beta2", "reader"))
	o.install("v0.49.0")
	o.remove(stage{
		api: topic, target: "1.0", release: "v1.0.0", old: "v1beta2", current: "v1", killed: true, last: true,
		flags: []string{"--set-storage", "--rewrite"}, blockers: []string{"dropped-field", "invalid-value", "stored-version-removed"},
	})
	acls := jsontree.Keys("spec", "authorization", "acls")
	assertEqual(o.t, "the converted ACL", o.get(o.path(user, "v1", "reader")).At(acls), parse(`[{resource: {type: topic, name: a}, operations: [Read]}]`))
	// The person still owns what was converted, so there is no conflict.
	o.applyAs("person", user, user.object("v1", "reader").Set(acls, parse(`[{resource: {type: topic, name: a}, operations: [Write]}]`)))
}

func (o *operator) folder(release string) string {
	return corpus.Files(o.t, filepath.Join("releases", o.pack, release))[0]
}

func (o *operator) crds(release string) (crds []*jsontree.Value) {
	for _, crd := range corpus.Objects(o.t, filepath.Join("releases", o.pack, release, "*.yaml")) {
		isUsed := func(a api) bool { return a.crd() == crd.Get("metadata").Get("name").Text() }
		if crd.Get("spec").Get("conversion").Get("webhook") != nil && o.conversion != nil {
			crd = crd.Set(jsontree.Keys("spec", "conversion"), o.conversion)
		}
		if *wholeUpgrades || slices.ContainsFunc(o.used, isUsed) {
			crds = append(crds, crd.With("status", nil))
		}
	}
	return crds
}

// install does not force, so it also shows that a migration has left the CRDs' fields with their manager.
func (o *operator) install(release string) {
	o.t.Helper()
	for _, crd := range o.crds(release) {
		o.do(apply, crdsPath+crd.Get("metadata").Get("name").Text()+"?fieldManager=test", crd)
		o.awaitVersions(crd)
	}
}

func (o *operator) assertStop(target, stop string) {
	o.t.Helper()
	r := o.crdshift(1, "status", "--cluster", "--for", o.pack+"@"+target)
	assertEqual(o.t, "what blocks the jump to "+target, blockers(r), []string{"no-common-version"})
	assertEqual(o.t, "where to stop", r.Summary.Upgrade.Next, []string{stop})
}

// use names the old version in each way that there is.
func (o *operator) use(s stage, name string) {
	o.t.Helper()
	o.addDependent(name, o.applyAs("first", s.api, s.object(s.old, name)))
	o.shell(o.helmUpgrade(name, s.object(s.old, name+"-helm")))
}

// remove takes the cluster to the release that lacks a version which is in use.
func (o *operator) remove(s stage) {
	o.t.Helper()
	name := s.name()
	o.use(s, name)
	want := append([]string{"old-helm-release", "old-owner", "old-owner-reference"}, s.blockers...)
	if *wholeUpgrades {
		want = append(want, "stored-version-removed") // at each stage, of some CRD that has no objects
	}
	slices.Sort(want)
	assertEqual(o.t, "what blocks "+s.target, blockers(o.crdshift(1, "status", "--cluster", "--for", o.pack+"@"+s.target)), slices.Compact(want))
	next := o.crds(s.release)
	crd := next[slices.IndexFunc(next, func(crd *jsontree.Value) bool { return crd.Get("metadata").Get("name").Text() == s.crd() })]
	isListed := slices.ContainsFunc(crd.Get("spec").Get("versions").Items(), func(v *jsontree.Value) bool { return v.Get("name").Text() == s.old })
	if !isListed && slices.Contains(s.blockers, "stored-version-removed") {
		_, err := o.try(apply, crdsPath+s.crd()+"?fieldManager=test&dryRun=All", crd)
		assertContains(o.t, "the answer to the next CRD", fmt.Sprint(err), "storedVersions")
	}

	stop := o.keepWriting(o.path(s.api, s.current, name), o.core("configmaps", name))
	o.migrate(s)
	stop()
	assertEqual(o.t, "the release's history", o.revisions(name), []string{"superseded", "deployed"})
	neglects := s.last || *wholeUpgrades
	if neglects {
		o.use(s, s.neglected())
	}

	o.install(s.release)
	labelled := func(name string) *jsontree.Value {
		return s.object(s.current, name).Set(jsontree.Keys("metadata", "labels"), parse(`{upgraded: "yes"}`))
	}
	o.applyAs("second", s.api, labelled(name).With("spec", nil))
	o.applyAs("first", s.api, s.object(s.current, name))
	o.shell(o.helmUpgrade(name, labelled(name+"-helm")))
	assertEqual(o.t, "what Helm has set", o.get(o.path(s.api, s.current, name+"-helm")).Get("metadata").Get("labels").Get("upgraded").Text(), "yes")
	if neglects {
		assertContains(o.t, "Helm's answer", o.fails(o.helmUpgrade(s.neglected(), labelled(s.neglected()+"-helm"))), "no matches for kind")
	}
	if neglects && !isListed {
		_, err := o.try(apply, o.path(s.api, s.current, s.neglected())+"?fieldManager=second", labelled(s.neglected()))
		assertContains(o.t, "the answer to an apply", fmt.Sprint(err), s.old)
	}
	o.stages = append(o.stages, s)
}

func (o *operator) migrate(s stage) {
	o.t.Helper()
	flags := slices.Concat([]string{"--settle=1s", "--backup", o.t.TempDir(), "--format=json"}, s.flags)
	command := append([]string{"migrate", "--for", o.pack + "@" + s.target}, flags...)
	switch {
	case s.killed || *wholeUpgrades:
		_, sorts := o.killedAfterEach(sortOfWrite, command...)
		o.t.Logf("for %s, killed after each of %d writes", s.target, len(sorts))
	case s.asJob:
		o.shell("kubectl apply --validate=false -f deploy/migrate/upgrade.yaml")
		job := o.get("/apis/batch/v1/namespaces/crdshift-migrate/jobs/crdshift-upgrade")
		first := o.startPod(job, 0, append(flags, "--shard=0/2")...)
		o.startPod(job, 1, append(flags, "--shard=1/2")...).exits(0)
		first.exits(0)
	default:
		start(o.t, o.kubeconfig, command...).exits(0)
	}
}

// deleteOwners starts with the one whose dependent is not to be collected.
func (o *operator) deleteOwners() {
	last := o.stages[len(o.stages)-1]
	o.do(http.MethodDelete, o.path(last.api, last.current, last.neglected()), nil)
	for _, s := range o.stages {
		o.get(o.core("configmaps", s.name()))
		if s.crd() == last.crd() {
			s.current = last.current
		}
		o.do(http.MethodDelete, o.path(s.api, s.current, s.name()), nil)
	}
}

// assertCollected also mends what the last stage neglected, which can be done after the upgrade too.
func (o *operator) assertCollected() {
	for _, s := range o.stages {
		o.awaitDeletion(o.core("configmaps", s.name()))
	}
	last := o.stages[len(o.stages)-1]
	name := last.neglected()
	r := o.crdshift(1, "migrate", "--for", o.pack+"@"+last.target, "--settle=0")
	assertEqual(o.t, "what is left for a person, since mending it would delete it", blockers(r), []string{"old-owner-reference"})
	o.get(o.core("configmaps", name))
	o.applyAs("second", last.api, last.object(last.current, name+"-helm").With("spec", nil))
	assertEqual(o.t, "the neglected release's history", o.revisions(name), []string{"superseded", "deployed"})
}

// sortOfWrite tells one write from all others or, unless -whole-upgrades is given, one step of a migration from the others.
func sortOfWrite(r *http.Request) string {
	path := r.URL.Path
	if !*wholeUpgrades {
		path = strings.Join(regexp.MustCompile(`/customresourcedefinitions|/configmaps|/secrets|/status$`).FindAllString(path, -1), "")
	}
	return r.Method + " " + path + " as " + r.URL.Query().Get("fieldManager")
}
