package remote

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/noise"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Converter is the [converter.Remote] of one kind's webhook.
type Converter struct {
	converter.Plain
	session  *Session
	client   *Client
	kind     schema.GroupKind
	versions []*crd.Version
}

// Converter returns one that calls a webhook within the session, for some versions of one kind.
func (s *Session) Converter(client *Client, versions []*crd.Version) *Converter {
	return &Converter{session: s, client: client, kind: versions[0].CRD.Defines(), versions: versions}
}

// Versions implements [converter.Converter].
func (c *Converter) Versions() (names []string) {
	for _, v := range c.versions {
		names = append(names, v.Name)
	}
	return names
}

// Fields implements [converter.Converter]. A webhook declares none, so it may change
// any, and a value that a template has yet to fill in may be one that it would have changed.
func (c *Converter) Fields() (fields []jsontree.Path) {
	names := map[string]bool{}
	for _, v := range c.versions {
		if node, err := v.Shape(); err == nil { // whoever converts finds that error
			for name := range node.Properties {
				names[name] = !kube.IsResourceField(name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if names[name] {
			fields = append(fields, jsontree.Keys(name))
		}
	}
	return fields
}

// Remote implements [converter.Converter].
func (c *Converter) Remote() converter.Remote { return c }

// Reply implements [converter.Remote].
func (c *Converter) Reply(obj *jsontree.Value, version string) (*jsontree.Value, error) {
	return c.session.call(c.client, obj, c.apiVersion(version))
}

func (c *Converter) apiVersion(version string) string {
	return c.kind.WithVersion(version).GroupVersion().String()
}

// Convert implements [converter.Converter]. The result is the webhook's, less whatever it changed for
// no reason: see [exchange.withoutNoise]. Fields that both have stay in the order of the input.
func (c *Converter) Convert(obj *jsontree.Value, request converter.Request) (*jsontree.Value, error) {
	e := &exchange{Converter: c, Request: request, sent: c.sendable(obj, request.From.Name)}
	out, err := c.session.results.get(e.sent, c.apiVersion(request.To.Name), e.convert)
	if err != nil {
		return nil, err
	}
	out = inOrderOf(e.alignedWith(out), out)
	return out.With("metadata", e.metadataFor(obj, out)), nil
}

// sendable returns an object as the API server could have sent it, though it is only a part of a manifest, or has mistakes in its metadata.
func (c *Converter) sendable(obj *jsontree.Value, version string) *jsontree.Value {
	written := obj.Get("metadata")
	metadata := jsontree.NewObject()
	if written.Get("name").Text() == "" { // a name of its own lets it share a review with others
		metadata = metadata.With("name", jsontree.NewString(fmt.Sprintf("unnamed-%.8x", sha256.Sum256(obj.AppendCanonical(nil)))))
	}
	for _, name := range []string{"name", "namespace", "uid"} {
		if written.Get(name).Text() != "" {
			metadata = metadata.With(name, written.Get(name))
		}
	}
	for _, part := range keyedParts() {
		for _, m := range written.Get(part).Members() {
			if m.Value.Kind() == jsontree.String {
				metadata = metadata.Set(jsontree.Keys(part, m.Name), m.Value)
			}
		}
	}
	return obj.With("apiVersion", jsontree.NewString(c.apiVersion(version))).With("kind", jsontree.NewString(c.kind.Kind)).With("metadata", metadata)
}

// exchange is all the calls that converting one object takes.
type exchange struct {
	*Converter
	converter.Request
	sent *jsontree.Value
}

func (e *exchange) convert() (*jsontree.Value, error) {
	out, err := e.asIfDefaulted()
	if err != nil {
		return nil, err
	}
	out, metadata := e.splitMetadata(out)
	result := noise.Result{Input: e.sent, Typed: out, Filtered: e.withoutNoise(e.alignedWith(out), out)}
	return result.KeepValid(e.Request).With("metadata", metadata), nil
}

// alignedWith returns the object that was sent, with each list's items where a result has them.
func (e *exchange) alignedWith(out *jsontree.Value) *jsontree.Value {
	return jsontree.Align(e.sent, out, jsontree.ByContent).Apply(e.sent)
}

// ask returns the webhook's reply, with only what the version can hold.
func (e *exchange) ask(obj *jsontree.Value, to converter.Version) (*jsontree.Value, error) {
	out, err := e.session.replies.get(obj, e.apiVersion(to.Name), func() (*jsontree.Value, error) { return e.Reply(obj, to.Name) })
	if err != nil {
		return nil, err
	}
	out, _ = to.Shape.Fit(out)
	return out, nil
}

// back returns what the webhook makes of a result on the way back, or nil if it rejects.
func (e *exchange) back(out *jsontree.Value) *jsontree.Value {
	back, err := e.ask(out, e.From)
	if err != nil {
		back, _ = e.ask(e.To.Shape.WithDefaults(out), e.From)
	}
	return back
}

// asIfDefaulted converts the object without adding defaults to it.
//
// The API server fills them in before it calls a webhook, which may rely on that: to a Go type, an
// absent field that defaults to true is false. So the reply that counts is the one to the object with
// its defaults. A second, to the object as it is, shows which fields of that the defaults brought.
func (e *exchange) asIfDefaulted() (*jsontree.Value, error) {
	defaulted := e.From.Shape.WithDefaults(e.sent)
	meant, err := e.ask(defaulted, e.To)
	if err != nil || defaulted == e.sent {
		return meant, err
	}
	if written, err := e.ask(e.sent, e.To); err == nil {
		return withoutDefaults(meant, written, e.To.Shape), nil
	}
	return jsontree.Rebase(e.sent, defaulted, meant), nil
}

// withoutDefaults returns meant without the fields that only defaults gave it. The engine writes out those that the target does not share.
func withoutDefaults(meant, written *jsontree.Value, node *shape.Node) *jsontree.Value {
	if meant.Kind() != written.Kind() || len(meant.Items()) != len(written.Items()) {
		return meant
	}
	return meant.Map(func(step jsontree.Step, value *jsontree.Value) *jsontree.Value {
		other := written.Child(step)
		child := node.Child(step)
		isScalarDefault := child != nil && value.Kind() != jsontree.Object && jsontree.Equal(value, child.Default)
		switch {
		case jsontree.Equal(value, other):
			return value
		case !step.IsKey():
		case other == nil:
			return nil
		case isScalarDefault && noise.IsZero(other):
			return nil
		}
		return withoutDefaults(value, other, child)
	})
}
