package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// These helpers play the kubelet and the controllers, which the test's kube-apiserver lacks.

const (
	ourNamespace = "crdshift-system"
	ourCore      = "/api/v1/namespaces/" + ourNamespace
	ourWebhook   = "/apis/apps/v1/namespaces/" + ourNamespace + "/deployments/crdshift"
)

// shell runs a script in the repository's root, with crdshift, kubectl and helm aimed at this cluster.
func (c *testCluster) shell(script string, env ...string) string {
	c.t.Helper()
	return c.startShell(script, env...)()
}

// startShell is [testCluster.shell] in the background. wait returns the script's output.
func (c *testCluster) startShell(script string, env ...string) (wait func() string) {
	home := c.t.TempDir()
	must.Do(os.Symlink(must.Get(os.Executable()), filepath.Join(home, "crdshift")))
	command := exec.CommandContext(c.t.Context(), "bash", "-euo", "pipefail", "-c", script)
	command.Dir = ".."
	command.Env = append(slices.Clip(env), asCommand+"=1", "HOME="+home, "GOGC="+os.Getenv("GOGC"), "KUBECONFIG="+c.kubeconfig, "PATH="+home+":"+os.Getenv("KUBEBUILDER_ASSETS")+":"+os.Getenv("PATH"))
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	must.Do(command.Start())
	return func() string {
		c.t.Helper()
		if err := command.Wait(); err != nil {
			c.t.Fatalf("%s\n%v\n%.2000s\n%.2000s", script, err, &stdout, &stderr)
		}
		return stdout.String()
	}
}

// byName returns the objects in a YAML stream, by kind/name.
func byName(text string) map[string]*jsontree.Value {
	objects := map[string]*jsontree.Value{}
	for _, doc := range manifest.Split(text) {
		if obj, _ := doc.Value(); obj.Get("kind") != nil {
			objects[obj.Get("kind").Text()+"/"+obj.Get("metadata").Get("name").Text()] = obj
		}
	}
	return objects
}

func podOf(workload *jsontree.Value) *jsontree.Value {
	return workload.Get("spec").Get("template").Get("spec")
}

// startPod runs a workload's own arguments, and then these, with only its ServiceAccount's token.
func (c *testCluster) startPod(workload *jsontree.Value, index int, args ...string) *process {
	c.t.Helper()
	return c.startPodWith(workload, nil, index, args...)
}

// startPodWith takes the folders that stand for the pod's volumes, by the path that each is mounted at.
func (c *testCluster) startPodWith(workload *jsontree.Value, mounts map[string]string, index int, args ...string) *process {
	c.t.Helper()
	namespace := workload.Get("metadata").Get("namespace").Text()
	token := c.do(http.MethodPost, "/api/v1/namespaces/"+namespace+"/serviceaccounts/"+podOf(workload).Get("serviceAccountName").Text()+"/token", parse(`{spec: {}}`))
	config := rest.AnonymousClientConfig(c.config)
	config.BearerToken = token.Get("status").Get("token").Text()

	replacements := []string{"$(POD_NAMESPACE)", namespace, "$(JOB_COMPLETION_INDEX)", fmt.Sprint(index)}
	for mountPath, dir := range mounts {
		replacements = append(replacements, mountPath, dir)
	}
	env := strings.NewReplacer(replacements...)
	var own []string
	for _, arg := range podOf(workload).Get("containers").Items()[0].Get("args").Items() {
		own = append(own, env.Replace(arg.Text()))
	}
	return start(c.t, writeKubeconfig(c.t, config), append(own, args...)...)
}

// mount returns a folder for each of a pod's volumes. A claim's is under storage, and a ConfigMap's has the kubelet's links.
func (c *testCluster) mount(workload *jsontree.Value, storage string) map[string]string {
	c.t.Helper()
	core := "/api/v1/namespaces/" + workload.Get("metadata").Get("namespace").Text()
	dirs := map[string]string{}
	for _, volume := range podOf(workload).Get("volumes").Items() {
		dir := c.t.TempDir()
		if claim := volume.Get("persistentVolumeClaim"); claim != nil {
			dir = filepath.Join(storage, c.get(core+"/persistentvolumeclaims/"+claim.Get("claimName").Text()).Get("metadata").Get("uid").Text())
			must.Do(os.MkdirAll(filepath.Join(dir, "lost+found"), 0o700))
		} else {
			const revision = "..2026_01_01_00_00_00.0"
			must.Do(errors.Join(os.Mkdir(filepath.Join(dir, revision), 0o700), os.Symlink(revision, filepath.Join(dir, "..data"))))
			for _, file := range c.get(core + "/configmaps/" + volume.Get("configMap").Get("name").Text()).Get("data").Members() {
				must.Do(os.WriteFile(filepath.Join(dir, revision, file.Name), []byte(file.Value.Text()), 0o600))
				must.Do(os.Symlink(filepath.Join("..data", file.Name), filepath.Join(dir, file.Name)))
			}
		}
		dirs[volume.Get("name").Text()] = dir
	}
	mounts := map[string]string{}
	for _, m := range podOf(workload).Get("containers").Items()[0].Get("volumeMounts").Items() {
		mounts[m.Get("mountPath").Text()] = dirs[m.Get("name").Text()]
	}
	return mounts
}

// runJob waits for a Job that has not started, runs its pod, which must end with a status, and records that in the Job.
func (n tenant) runJob(storage string, status int) finding.Report {
	n.t.Helper()
	jobs := "/apis/batch/v1/namespaces/" + n.namespace + "/jobs/"
	var job *jsontree.Value
	eventually(n.t, "there is a new Job", func() error {
		for _, job = range n.get(jobs).Get("items").Items() {
			if job.Get("status").Get("startTime") == nil {
				return nil
			}
		}
		return errors.New("there is none")
	})
	report := n.startPodWith(job, n.mount(job, storage), 0, "--settle=1s", "--format=json").report(status)
	now := time.Now().UTC().Format(time.RFC3339)
	outcome := parse(`{startTime: %q, completionTime: %[1]q, succeeded: 1, completedIndexes: "0",
		conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]}`, now)
	if status != 0 {
		outcome = parse(`{startTime: %q, failed: 1, failedIndexes: "0", conditions: [{type: FailureTarget, status: "True"}, {type: Failed, status: "True"}]}`, now)
	}
	n.do(merge, jobs+job.Get("metadata").Get("name").Text()+"/status", jsontree.NewObject().With("status", outcome))
	return report
}

// address waits for a serve process to log its URL with this scheme.
func (p *process) address(scheme string) (address string) {
	p.t.Helper()
	pattern := regexp.MustCompile(`"url":"(` + scheme + `://[^"/]*)`)
	eventually(p.t, "the webhook listens", func() error {
		match := pattern.FindStringSubmatch(p.stderr.String())
		if match == nil {
			return errors.New(p.stderr.String())
		}
		address = match[1]
		return nil
	})
	return address
}

// probe gets a path from a serve process's port without TLS.
func (p *process) probe(path string) (string, error) {
	p.t.Helper()
	return fetch(p.t, http.DefaultClient, http.MethodGet, p.address("http")+path, nil)
}

func (p *process) waitUntilReady() *process {
	p.t.Helper()
	eventually(p.t, "the webhook is ready", func() error {
		if _, err := p.probe("/readyz"); err != nil {
			return fmt.Errorf("%w\n%s", err, &p.stderr)
		}
		return nil
	})
	return p
}

func fetch(t testing.TB, client *http.Client, method, address string, body []byte) (string, error) {
	response, err := client.Do(must.Get(http.NewRequestWithContext(t.Context(), method, address, bytes.NewReader(body))))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var text bytes.Buffer
	if _, err = text.ReadFrom(response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, &text)
	}
	return text.String(), err
}

// startReplicas runs the installed Deployment's pods on loopback, and puts them behind its Service.
func (c *testCluster) startReplicas(args ...string) (replicas []*process) {
	c.t.Helper()
	deployment := c.get(ourWebhook)
	count, _ := deployment.Get("spec").Get("replicas").Int()
	for i := range int(count) {
		replicas = append(replicas, c.startPod(deployment, i, append([]string{"--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"}, args...)...))
	}
	for i, p := range replicas {
		c.setEndpoint(i, p.waitUntilReady(), true)
	}
	c.do(merge, ourWebhook+"/status", parse(`{status: {observedGeneration: %s, replicas: %d, updatedReplicas: %[2]d, readyReplicas: %[2]d, availableReplicas: %[2]d}}`,
		deployment.Get("metadata").Get("generation"), count))
	return replicas
}

// setEndpoint writes to etcd, because the API refuses an endpoint on loopback.
func (c *testCluster) setEndpoint(i int, p *process, ready bool) {
	name := fmt.Sprint("crdshift-", i)
	slice := parse(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4,
		metadata: {name: %s, namespace: %s, uid: %[1]s, labels: {kubernetes.io/service-name: crdshift}},
		ports: [{name: https, protocol: TCP, port: %[3]s}], endpoints: [{addresses: [127.0.0.1], conditions: {ready: %[4]t}}]}`,
		name, ourNamespace, must.Get(url.Parse(p.address("https"))).Port(), ready)
	must.Get(c.etcd.Put(c.t.Context(), "/registry/endpointslices/"+ourNamespace+"/"+name, slice.String()))
}
