package kueue

import (
	"errors"
	"testing"

	"github.com/crdshift/crdshift/internal/engine/remote"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestTheClientUnderstandsTheStockHandler(t *testing.T) {
	t.Parallel()
	server := serveKueue(t)
	client := must.Get(remote.NewClient(remote.Endpoint{URL: server.URL, CA: server.CA}))
	results := must.Get(client.ConvertAll(t.Context(), []*jsontree.Value{
		must.Get(jsontree.Parse([]byte(`{"apiVersion":"kueue.x-k8s.io/v1beta1","kind":"ClusterQueue","metadata":{"name":"a"},"spec":{"cohort":"campus"}}`))),
		must.Get(jsontree.Parse([]byte(`{"apiVersion":"kueue.x-k8s.io/v1beta1","kind":"ClusterQueue","metadata":{"name":"b"},"spec":{"cohort":7}}`))),
	}, group+"/v1beta2"))
	if results[0].Object.Get("spec").Get("cohortName").Text() != "campus" || !errors.As(results[1].Err, new(*remote.Refusal)) {
		t.Errorf("got %v", results)
	}
}
