package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

const (
	helmInstall  = "helm upgrade --install crdshift deploy/chart --namespace crdshift-system --create-namespace --set crds.install=true "
	helmTemplate = "helm template crdshift deploy/chart --namespace crdshift-system --set crds.install=true "
)

func TestServerAcceptsTheManifests(t *testing.T) {
	t.Parallel()
	c := kubeAPIServer(t)
	// Each works on a new cluster. The Jobs do not start, since nothing here runs pods.
	c.shell("kubectl apply --validate=strict --warnings-as-errors -f deploy/migrate")
	c.shell("kubectl apply --server-side -k deploy/kustomize/webhook && kubectl apply --server-side -k deploy/kustomize/crds")
	const all = "--set crds.install=false,migration.enabled=true,migration.shards=2,networkPolicy.enabled=true,priorityClassName=system-cluster-critical,nodeSelector.a=b --set-file rules.r=examples/rules/rules.yaml "
	for _, source := range []string{
		helmTemplate + all, helmTemplate + all + "--set restore.enabled=true,migration.for={flux}", "cat deploy/migrate/*.yaml",
		helmTemplate + "--set certificates.mode=secret,certificates.secretName=s,certificates.caBundle=x,certificates.clientCAConfigMap=c,crds.install=false",
	} {
		c.shell(source + " | kubectl apply --server-side --force-conflicts --dry-run=server --validate=strict --warnings-as-errors -f -")
		for _, obj := range byName(c.shell(source)) {
			if pod := podOf(obj); pod != nil { // the namespace enforces the restricted level
				c.do(http.MethodPost, ourCore+"/pods?dryRun=All", parse(`{metadata: {name: p}}`).With("spec", pod))
			}
		}
	}

	kustomized, chart := byName(c.shell("kubectl kustomize deploy/kustomize/webhook; echo ---; kubectl kustomize deploy/kustomize/crds")), byName(c.shell(helmTemplate))
	delete(kustomized, "Namespace/"+ourNamespace)
	assertEqual(t, "the kustomization's objects", slices.Sorted(maps.Keys(kustomized)), slices.Sorted(maps.Keys(chart)))
	for name, obj := range chart {
		assertEqual(t, "where the kustomization's "+name+" differs from the chart's", jsontree.Differences(kustomized[name].With("metadata", nil), obj.With("metadata", nil)), nil)
	}
	assertEqual(t, "where the chart's CRD differs from the command's",
		jsontree.Differences(chart["CustomResourceDefinition/"+sparkCRD].Get("spec"), sparkDefinition(t).Get("spec")), nil)

	// cert-manager is not installed here, so only the wiring can be checked.
	managed := byName(c.shell(helmTemplate + "--set certificates.mode=cert-manager"))
	assertEqual(t, "the source of the caBundle", managed["CustomResourceDefinition/"+sparkCRD].Get("metadata").Get("annotations").Get("cert-manager.io/inject-ca-from").Text(), "crdshift-system/crdshift")
	assertEqual(t, "the certificate's names", managed["Certificate/crdshift"].Get("spec").Get("dnsNames"), parse(`[crdshift.crdshift-system.svc]`))
	assertEqual(t, "the mounted Secret", podOf(managed["Deployment/crdshift"]).Get("volumes").Items()[0].Get("secret").Get("secretName"), managed["Certificate/crdshift"].Get("spec").Get("secretName"))
}

// trusted returns the names of the CAs in the caBundle of SparkApplication's CRD.
func (c *testCluster) trusted() (names []string) {
	bundle := c.get(crdsPath + sparkCRD).At(jsontree.Keys("spec", "conversion", "webhook", "clientConfig", "caBundle")).Text()
	certificates, _ := cert.ParseCertsPEM(must.Get(base64.StdEncoding.DecodeString(bundle)))
	for _, certificate := range certificates {
		names = append(names, certificate.Subject.CommonName)
	}
	return names
}

func TestRotationAndShutdownFailNoRequest(t *testing.T) {
	t.Parallel()
	c := kubeAPIServer(t)
	install := strings.Replace(helmInstall, "deploy/chart", smallChart(t), 1) + "--set webhook.validation.failurePolicy=Fail " // so that each write must pass /validate too
	c.shell(install)
	replicas := c.startReplicas("--ca-overlap=5s", "--shutdown-delay=3s")
	eventually(t, "the API server reaches the webhook", func() error {
		_, err := c.try(apply, apps("v1beta1", "/a?fieldManager=test"), app("v1beta1", "a", oldSpec))
		return err
	})

	var requests atomic.Int32
	var stopped atomic.Bool
	ended := make(chan error)
	for range 3 {
		go func() {
			var err error
			for i := 0; err == nil && !stopped.Load() && i < 5000; i++ {
				if _, err = c.try(http.MethodGet, apps("v1beta1", "/a"), nil); err == nil && i%5 == 0 {
					_, err = c.try(merge, apps("v1beta1", "/a"), parse(`{spec: {image: i%d}}`, requests.Load()))
				}
				requests.Add(1)
				time.Sleep(30 * time.Millisecond)
			}
			ended <- err
		}()
	}

	first := c.trusted()
	c.shell("kubectl --namespace crdshift-system annotate secret crdshift-ca crdshift.dev/rotate=now")
	eventually(t, "only a new CA is trusted", func() error {
		if now := c.trusted(); len(now) != 1 || slices.Equal(now, first) {
			return fmt.Errorf("trusted: %q", now)
		}
		return nil
	})
	for i, p := range replicas {
		if metrics := must.Get(p.probe("/metrics")); !strings.Contains(metrics, `result="success"`) || strings.Contains(metrics, `result="failure"`) {
			t.Errorf("replica %d has converted nothing, or has failed:\n%s", i, metrics)
		}
	}
	replicas[0].signal(syscall.SIGTERM)
	eventually(t, "the replica says that it is stopping", func() error {
		if _, err := replicas[0].probe("/readyz"); !strings.Contains(fmt.Sprint(err), "stopping") {
			return fmt.Errorf("readyz: %w", err)
		}
		return nil
	})
	c.setEndpoint(0, replicas[0], false)
	replicas[0].exits(0)
	time.Sleep(time.Second)
	stopped.Store(true)
	if err := errors.Join(<-ended, <-ended, <-ended); err != nil || requests.Load() < 20 {
		t.Errorf("after %d requests: %v", requests.Load(), err)
	}
	t.Logf("%d rounds of requests", requests.Load())

	rotated := c.trusted()
	c.shell(install + "--set crds.storageVersion=v1beta1")
	assertEqual(t, "the CAs after an upgrade", c.trusted(), rotated)
	assertEqual(t, "storedVersions after an upgrade", c.storedVersions(sparkCRD), []string{"v1beta2", "v1beta1"})
	c.shell("helm uninstall crdshift --namespace crdshift-system")
	assertEqual(t, "the CRD's deletion after an uninstall", c.get(crdsPath+sparkCRD).Get("metadata").Get("deletionTimestamp"), nil)
	assertEqual(t, "the objects after an uninstall", len(c.stored(sparkGroup, "sparkapplications")), 1)
}

func TestJobsRunWithTheirOwnRights(t *testing.T) {
	t.Parallel()
	c := kubeAPIServer(t)
	address, ca := serveSpark(t, builtIn())
	c.shell("kubectl create namespace crdshift-system")
	job := func(source string) *jsontree.Value {
		for name, obj := range byName(c.shell(source)) {
			if strings.HasPrefix(name, "Job/") {
				return obj
			}
		}
		return nil
	}
	chart := helmTemplate + "--set crds.install=false,webhook.enabled=false,migration.enabled=true,migration.shards=2"
	storage := t.TempDir()

	const count = 24
	small := filepath.Join(smallChart(t), "generated")
	for round, step := range []struct {
		from, to, rbac string
		job            *jsontree.Value
		pods           int
	}{
		{"v1beta1", "v1beta2", "cat deploy/migrate/rbac.yaml", job("cat deploy/migrate/indexed-job.yaml"), 3},
		{"v1beta2", "v1beta1", "cat deploy/migrate/rbac.yaml", job("cat deploy/migrate/job.yaml"), 1},
		{"v1beta1", "v1beta2", chart, job(chart), 2},
	} {
		install := "crdshift crds sparkoperator.k8s.io --crd " + small + " --storage %s --webhook-url %s --ca-file %s | kubectl apply --server-side -f -"
		if round == 0 {
			c.shell(fmt.Sprintf(install, step.from, address, ca) + " && kubectl wait crd --all --for condition=Established")
			inParallel(t, count, 8, func(i int) error {
				_, err := c.try(apply, apps("v1beta1", "/"+gadgetName(i)+"?fieldManager=owner"), app("v1beta1", gadgetName(i), oldSpec))
				return err
			})
		}
		c.shell(fmt.Sprintf(install, step.to, address, ca) + " && " + step.rbac + " | kubectl apply --server-side --force-conflicts -f -")
		var pods []*process
		for i := range step.pods {
			pods = append(pods, c.startPodWith(step.job, c.mount(step.job, storage), i, "--settle=2s", "--format=json"))
		}
		rewritten := 0
		for _, p := range pods {
			rewritten += p.report(0).Summary.Converted
		}
		assertEqual(t, "objects rewritten", rewritten, count)
		for _, crd := range []string{sparkCRD, "scheduled" + sparkCRD} {
			assertEqual(t, "storedVersions of "+crd, c.storedVersions(crd), []string{step.to})
		}
		for name, obj := range c.stored(sparkGroup, "sparkapplications") {
			assertEqual(t, "the stored version of "+name, obj.Get("apiVersion").Text(), sparkGroup+"/"+step.to)
		}
	}
}

func TestOneCRDThatCannotBePatchedStopsNoOther(t *testing.T) {
	t.Parallel()
	c := kubeAPIServer(t)
	c.shell(helmInstall + `--set replicas=1 && kubectl patch clusterrole crdshift --type json --patch '[{"op": "replace", "path": "/rules/0/verbs", "value": ["get", "list", "watch"]},
		{"op": "add", "path": "/rules/-", "value": {"apiGroups": ["*"], "resources": ["customresourcedefinitions"], "resourceNames": ["` + sparkCRD + `"], "verbs": ["patch"]}}]'`)
	replica := c.startReplicas()[0]
	eventually(t, "the other CRD converts", func() error {
		_, err := c.try(apply, apps("v1beta1", "/a?fieldManager=test"), app("v1beta1", "a", oldSpec))
		return err
	})
	if log := replica.stderr.String(); !strings.Contains(log, "setting the caBundle of scheduled") {
		t.Errorf("the log does not name the CRD:\n%s", log)
	}
}
