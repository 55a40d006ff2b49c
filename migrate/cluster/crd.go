package cluster

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

const crdsPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

// CRDs returns the JSON of each of the cluster's CRDs. It leaves out one that is
// not Established and claims another's kind, so that it cannot stand in for that one.
func (c *Client) CRDs(ctx context.Context) (crds [][]byte, err error) {
	all, err := c.definitions(ctx)
	for _, d := range all {
		hasKind := func(other *definition) bool { return other.isEstablished() && other.Defines() == d.Defines() }
		if d.isEstablished() || !slices.ContainsFunc(all, hasKind) {
			crds = append(crds, d.Tree().Append(nil))
		}
	}
	return crds, err
}

// definitions returns all the cluster's CRDs.
func (c *Client) definitions(ctx context.Context) (all []*definition, err error) {
	for query := (url.Values{"limit": {"50"}}); ; {
		list, err := c.do(ctx, request{path: crdsPath, query: query})
		if err != nil {
			return nil, fmt.Errorf("listing the CRDs: %w", err)
		}
		for _, item := range list.Get("items").Items() {
			d, err := parseDefinition(item)
			if err != nil {
				return nil, err
			}
			all = append(all, d)
		}
		next := metadata(list, "continue").Text()
		if next == "" {
			return all, nil
		}
		query.Set("continue", next)
	}
}

// definition is an installed CRD, and the addresses of its objects.
type definition struct{ *crd.CRD }

func (c *Client) definition(ctx context.Context, name string) (*definition, error) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 || !strings.Contains(name, ".") {
		return nil, fmt.Errorf("%q is not a CRD name; use the full name, such as widgets.example.org", name)
	}
	answer, err := c.do(ctx, request{path: path.Join(crdsPath, name)})
	if err != nil {
		return nil, err
	}
	return parseDefinition(answer)
}

func parseDefinition(answer *jsontree.Value) (*definition, error) {
	parsed, err := crd.Parse(answer.Append(nil))
	if err != nil {
		return nil, err
	}
	return &definition{parsed}, nil
}

// isEstablished reports whether the server has routes for the CRD's objects, as it does once it has accepted the names.
func (d *definition) isEstablished() bool {
	return apihelpers.IsCRDConditionTrue(&d.CustomResourceDefinition, apiextensionsv1.Established) ||
		apihelpers.IsCRDConditionTrue(&d.CustomResourceDefinition, apiextensionsv1.NamesAccepted)
}

func (d *definition) notEstablished(severity finding.Severity) finding.Finding {
	message := "the CRD is not Established, so the API server does not serve its objects"
	if names := apihelpers.FindCRDCondition(&d.CustomResourceDefinition, apiextensionsv1.NamesAccepted); names != nil {
		message += ": " + names.Message
	}
	return d.finding(severity, finding.Unreadable, message, "change the CRD's names so that they are unique in its group, or delete the CRD; if it was just created, run again")
}

// shape returns what a version can hold. The server has checked its schema.
func (d *definition) shape(version string) *shape.Node {
	if v := d.Version(version); v != nil {
		if node, err := v.Shape(); err == nil {
			return node
		}
	}
	return shape.Anything()
}

// statusOf returns the subresource through which a version's status is written, or "".
func (d *definition) statusOf(version string) string {
	if v := d.Version(version); v != nil && v.HasStatus {
		return "status"
	}
	return ""
}

// key names an object as etcd orders it: namespace/name, or just the name.
type key string

func keyOf(obj *jsontree.Value) key {
	return key(path.Join(obj.Get("metadata").Get("namespace").Text(), obj.Get("metadata").Get("name").Text()))
}

func keyFor(object finding.Object) key { return key(path.Join(object.Namespace, object.Name)) }

func (k key) split() (namespace, name string) {
	namespace, name = path.Split(string(k))
	return strings.TrimSuffix(namespace, "/"), name
}

// isValid validates a key that was read from a file, so that it cannot redirect a request to another URL.
func (k key) isValid() bool {
	namespace, name := k.split()
	return len(validation.IsDNS1123Subdomain(name)) == 0 && (namespace == "" || len(validation.IsDNS1123Label(namespace)) == 0)
}

// resource says where the objects of one kind are.
type resource struct {
	schema.GroupResource
	kind string
}

func (d *definition) resource() resource {
	return resource{schema.GroupResource{Group: d.Spec.Group, Resource: d.Spec.Names.Plural}, d.Spec.Names.Kind}
}

// path returns the address of an object, of a namespace's objects for the key "NAMESPACE/", or of them all for "".
func (r resource) path(version string, k key, subresource string) string {
	namespace, name := k.split()
	if namespace != "" {
		namespace = "namespaces/" + namespace
	}
	root := "/apis"
	if r.Group == "" {
		root = "/api"
	}
	return path.Join(root, r.Group, version, namespace, r.Resource, name, subresource)
}

func (r resource) object(version string, k key) finding.Object {
	namespace, name := k.split()
	return finding.Object{APIVersion: path.Join(r.Group, version), Kind: r.kind, Namespace: namespace, Name: name}
}

func (d *definition) path(version string, k key, subresource string) string {
	return d.resource().path(version, k, subresource)
}

func (d *definition) object(version string, k key) finding.Object {
	return d.resource().object(version, k)
}

// finding returns a finding about the CRD itself.
func (d *definition) finding(severity finding.Severity, code finding.Code, message, hint string) finding.Finding {
	return crd.Finding(d.Name, severity, code, message, hint)
}

func metadata(obj *jsontree.Value, name string) *jsontree.Value { return obj.Get("metadata").Get(name) }
