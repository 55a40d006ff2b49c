package kueue

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/testkit/stubhook"
)

// testPortForward gives Cohort, which must have no objects yet, a webhook behind a Service. So the API server itself never calls that.
func testPortForward(t *testing.T, c *cluster) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("webhook.default.svc", nil, nil)
	must.Do(err)
	pod := httptest.NewUnstartedServer(http.StripPrefix("/convert", stockHandler()))
	pod.TLS = &tls.Config{Certificates: []tls.Certificate{must.Get(tls.X509KeyPair(certificate, key))}}
	pod.StartTLS()
	defer pod.Close()
	node := httptest.NewTLSServer(kubelet("/portForward/default/ready", "9443", pod.Listener.Addr()))
	defer node.Close()

	definition := installedCRDs(&stubhook.Server{}, "v1beta1", "cohorts")[0]
	definition.Spec.Conversion.Webhook.ClientConfig = &apiextensionsv1.WebhookClientConfig{
		CABundle: certificate, Service: &apiextensionsv1.ServiceReference{Namespace: "default", Name: "webhook", Path: new("/convert")},
	}
	c.install(definition)
	convert := []string{"convert", "--no-config", "--to", v1beta2Version, "--kubeconfig", c.kubeconfig, "testdata/v1beta1/queues.yaml"}
	assertFails := func(want string) {
		t.Helper()
		if out, message := crdshift(t, 2, convert...); !strings.Contains(message, want) || !strings.Contains(message, "pass --webhook") || out != "" {
			t.Errorf("want %q, got:\n%s%s", want, message, out)
		}
	}
	assertFails(`services "webhook" not found`)
	c.apply(`{apiVersion: v1, kind: Service, metadata: {name: webhook, namespace: default}, spec: {ports: [{name: metrics, port: 80}, {name: https, port: 443}]}}`)
	assertFails("the Service has no ready pod")

	must.Do(c.Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node"}, Status: corev1.NodeStatus{
		Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
		DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(node.Listener.Addr().(*net.TCPAddr).Port)}},
	}}))
	c.apply(`{apiVersion: v1, kind: Pod, metadata: {name: ready, namespace: default}, spec: {nodeName: node, containers: [{name: a, image: a}]}}`)
	c.apply(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: webhook, namespace: default, labels: {kubernetes.io/service-name: webhook}},
		addressType: IPv4, ports: [{name: metrics, port: 8080}, {name: https, port: 9443}], endpoints: [
			{addresses: [192.0.2.1], conditions: {ready: false}, targetRef: {kind: Pod, name: starting}},
			{addresses: [192.0.2.2], conditions: {ready: true}, targetRef: {kind: Pod, name: ready}}]}`)
	assertConverts(t, "--kubeconfig", c.kubeconfig)
}

// kubelet forwards one port of one pod to an address.
func kubelet(path, port string, to net.Addr) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, err := httpstream.Handshake(r, w, []string{"portforward.k8s.io"}); err != nil || r.URL.Path != path {
			http.Error(w, fmt.Sprint(r.URL.Path, err), http.StatusNotFound)
			return
		}
		connection := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
			go func() {
				<-replied
				defer stream.Close()
				if stream.Headers().Get(corev1.StreamType) != corev1.StreamTypeData || stream.Headers().Get(corev1.PortHeader) != port {
					return
				}
				pod := must.Get(net.DialTCP("tcp", nil, to.(*net.TCPAddr)))
				go func() {
					_, _ = io.Copy(pod, stream)
					_ = pod.Close()
				}()
				_, _ = io.Copy(stream, pod)
			}()
			return nil
		})
		if connection != nil {
			<-connection.CloseChan()
		}
	}
}
