package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdshift/crdshift/internal/testkit/localapi"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// idle has the kube-apiservers that no test is using. Starting one costs more than most tests do.
var idle serverPool //nolint:gochecknoglobals // they outlive a test, and TestMain stops them

type serverPool struct {
	sync.Mutex
	servers []*controlPlane
}

// take returns nil if there is none.
func (p *serverPool) take() *controlPlane {
	p.Lock()
	defer p.Unlock()
	if len(p.servers) == 0 {
		return nil
	}
	server := p.servers[0]
	p.servers = p.servers[1:]
	return server
}

func (p *serverPool) put(server *controlPlane) {
	p.Lock()
	defer p.Unlock()
	p.servers = append(p.servers, server)
}

func (p *serverPool) stop() (err error) {
	for server := p.take(); server != nil; server = p.take() {
		err = errors.Join(err, server.stop())
	}
	return err
}

// reusedKubeAPIServer is for a test that makes nothing but CRDs and their objects. It has the server to itself, and finds no CRD there.
func reusedKubeAPIServer(t testing.TB) *testCluster {
	t.Helper()
	server := idle.take()
	if server == nil {
		server = startControlPlane(t, "", nil)
	}
	t.Cleanup(func() { idle.put(server) })
	c := connect(&testCluster{t: t, config: server.Config, etcd: server.etcd})
	c.eraseCRDs()
	return c
}

// eraseCRDs goes to etcd, because the API waits for finalizers, and for webhooks that are gone.
func (c *testCluster) eraseCRDs() {
	erase := func(group string) {
		must.Get(c.etcd.Delete(c.t.Context(), localapi.EtcdPrefix+"/"+group+"/", clientv3.WithPrefix()))
	}
	crds := c.get(crdsPath).Get("items").Items()
	erase("apiextensions.k8s.io")
	for _, crd := range crds {
		group := crd.Get("spec").Get("group").Text()
		eventually(c.t, group+" is gone", func() error {
			if _, err := c.try(http.MethodGet, "/apis/"+group, nil); !apierrors.IsNotFound(err) {
				return fmt.Errorf("got %w", err)
			}
			return nil
		})
		erase(group)
	}
}
