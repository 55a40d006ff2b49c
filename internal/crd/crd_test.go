package crd_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/jsontree"
)

const (
	names       = `group: example.org, names: {kind: Widget, plural: widgets}`
	twoVersions = `versions: [
  {name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {a: {type: string}, b: {type: string}}}}},
  {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {a: {type: string}}}}},
  {name: v3, schema: {openAPIV3Schema: {type: object}}}]`
)

func parse(t *testing.T, text string) *crd.CRD {
	t.Helper()
	c, err := crd.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`a: b: c`:                    "reading a CRD",
		`spec: {group: example.org}`: "spec.names.kind",
		`spec: {` + names + `}`:      "widgets.example.org has no spec.versions",
		`spec: {` + names + `, versions: [{name: v1}]}`: `version "v1" has no schema`,
	} {
		if _, err := crd.Parse([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestABrokenSchemaFailsOnUse(t *testing.T) {
	c := parse(t, `spec: {`+names+`, versions: [{name: v1, schema: {openAPIV3Schema: {properties: 3}}}]}`)
	if _, err := c.Version("v1").Shape(); !strings.Contains(fmt.Sprint(err), "widgets.example.org, version v1") {
		t.Errorf("got %v", err)
	}
}

func TestVersions(t *testing.T) {
	c := parse(t, `spec: {`+names+`, `+twoVersions+`}`)
	if got := c.Served("v3", "v2"); !slices.Equal(got, []string{"v2", "v1"}) {
		t.Errorf("it serves %q", got)
	}
	if other := c.WithVersions(c.Versions, "v1"); other.Storage() != "v1" || c.Storage() != "v2" {
		t.Errorf("the copy stores %q, and the original %q", other.Storage(), c.Storage())
	}
	for stored, want := range map[string]bool{"[v2]": true, "[v1, v2]": false, "[v1]": false, "[]": false} {
		if got := parse(t, `spec: {`+names+`, `+twoVersions+"}\nstatus: {storedVersions: "+stored+`}`).IsMigrated(); got != want {
			t.Errorf("with %s, IsMigrated is %t", stored, got)
		}
	}
}

func TestPrunedField(t *testing.T) {
	for _, c := range []struct{ spec, from, to, want string }{
		{"conversion: {strategy: None}", "v1", "v2", "b"},
		{"conversion: {strategy: None}", "v2", "v1", ""},
		{"conversion: {strategy: Webhook}", "v1", "v2", ""},
		{"preserveUnknownFields: true", "v1", "v2", ""},
	} {
		got, err := parse(t, `spec: {`+names+`, `+c.spec+`, `+twoVersions+`}`).PrunedField(c.from, c.to)
		if err != nil || got.String() != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestLastChange(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for entries, want := range map[string]time.Duration{
		``: 0,
		`{time: "2026-01-01T11:59:00Z", fieldsV1: {"f:spec": {"f:versions": {}}}}`: 59 * time.Second,
		`{time: "2026-01-01T11:59:00Z", fieldsV1: {"f:spec": {"f:names": {}}}}`:    0,
		`{time: "2026-01-01T12:01:00Z", fieldsV1: {"f:spec": {"f:versions": {}}}}`: 0,
	} {
		c := parse(t, `metadata: {managedFields: [`+entries+"]}\nspec: {"+names+`, `+twoVersions+`}`)
		if got := now.Sub(c.LastChange(now)); got != want {
			t.Errorf("[%s]: it changed %s ago, want %s", entries, got, want)
		}
	}
}

func TestParseStoredReadsV1beta1(t *testing.T) {
	c, err := crd.ParseStored([]byte(`{"apiVersion": "apiextensions.k8s.io/v1beta1", "kind": "CustomResourceDefinition",
		"spec": {"group": "example.org", "names": {"kind": "Widget", "plural": "widgets"}, "version": "v1"}}`))
	if err != nil || c.Storage() != "v1" {
		t.Fatalf("got %v, %v", c, err)
	}
	if node, err := c.Version("v1").Shape(); err != nil || node.At(jsontree.Keys("spec", "anything")) == nil {
		t.Errorf("its schema prunes (error: %v)", err)
	}
}

func TestAVersionIsEqualWhicheverVersionIsStored(t *testing.T) {
	c := parse(t, `spec: {`+names+`, `+twoVersions+`}`)
	switched := c.WithVersions(c.Versions, "v1")
	if !c.Version("v1").Equal(switched.Version("v1")) || c.Version("v1").Equal(c.Version("v2")) {
		t.Error("only storage may differ between equal versions")
	}
}
