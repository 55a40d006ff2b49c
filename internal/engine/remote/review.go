package remote

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// review is one ConversionReview. Its checks are those of the API server's webhook converter, which is not exported.
type review struct {
	version, uid string
	objects      []*jsontree.Value
	desired      string
}

// placeholderUID stands for the uid of an object that no cluster holds yet.
const placeholderUID = "00000000-0000-4000-8000-00000000c0de"

func withUID(obj *jsontree.Value) *jsontree.Value {
	if obj.Get("metadata").Get("uid").Text() != "" {
		return obj
	}
	return obj.Set(jsontree.Keys("metadata", "uid"), jsontree.NewString(placeholderUID))
}

func (r review) request() []byte {
	request := jsontree.NewObject().
		With("uid", jsontree.NewString(r.uid)).
		With("desiredAPIVersion", jsontree.NewString(r.desired)).
		With("objects", jsontree.NewArray(r.objects...).Map(func(_ jsontree.Step, obj *jsontree.Value) *jsontree.Value { return withUID(obj) }))
	// The server has decoded each object, so it sends sorted fields, and 1.0 as 1.
	return jsontree.NewObject().
		With("apiVersion", jsontree.NewString(r.version)).
		With("kind", jsontree.NewString("ConversionReview")).
		With("request", request).AppendCanonical(nil)
}

// readReply returns the objects of a reply, or a [Refusal] or a [BadReply].
func (r review) readReply(data []byte) ([]*jsontree.Value, error) {
	reply, err := parseReply(data)
	if err != nil {
		return nil, err
	}
	response := reply.Get("response")
	result := response.Get("result")
	items := response.Get("convertedObjects").Items()
	switch isV1 := r.version == "apiextensions.k8s.io/v1"; {
	case isV1 && (reply.Get("apiVersion").Text() != r.version || reply.Get("kind").Text() != "ConversionReview"):
		return nil, badReply("", "its apiVersion and kind are %q and %q, and must be those of the request", reply.Get("apiVersion").Text(), reply.Get("kind").Text())
	case response.Kind() != jsontree.Object:
		return nil, badReply("", "it has no response")
	case isV1 && response.Get("uid").Text() != r.uid:
		return nil, badReply("", "response.uid is not that of the request")
	case result.Get("status").Text() != "Success" && result.Get("message").Text() != "":
		return nil, &Refusal{Message: shorten(result.Get("message").Text())}
	case result.Get("status").Text() != "Success":
		return nil, &Refusal{Message: fmt.Sprintf("response.result.status is %.60q, and not Success", result.Get("status").Text())}
	case len(items) != len(r.objects):
		return nil, badReply("", "it has %d objects, and the request had %d", len(items), len(r.objects))
	}
	converted := make([]*jsontree.Value, len(items))
	for i, item := range items {
		if converted[i], err = r.accept(r.objects[i], item.Parsed()); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

// accept returns a converted object with the metadata that it was sent with, but for labels and annotations.
func (r review) accept(sent, got *jsontree.Value) (*jsontree.Value, error) {
	name := kube.Identify(sent)
	if got.Get("metadata").Kind() != jsontree.Object {
		return nil, badReply("metadata", "%s comes back with no metadata", name)
	}
	if identityOf(got) != identityOf(withUID(sent)) && r.has(identityOf(got)) {
		return nil, badReply("", "its objects are in another order than the request's")
	}
	want := withUID(sent).With("apiVersion", jsontree.NewString(r.desired))
	for _, path := range []jsontree.Path{
		jsontree.Keys("apiVersion"), jsontree.Keys("kind"),
		jsontree.Keys("metadata", "name"), jsontree.Keys("metadata", "namespace"), jsontree.Keys("metadata", "uid"),
	} {
		if got.At(path).Text() != want.At(path).Text() {
			return nil, badReply(path.String(), "%s comes back with the %s %q, which must be %q", name, path, got.At(path).Text(), want.At(path).Text())
		}
	}
	metadata := sent.Get("metadata")
	if metadata == nil {
		metadata = jsontree.NewObject()
	}
	for _, part := range []string{"labels", "annotations"} {
		values := got.Get("metadata").Get(part)
		if values.Kind() == jsontree.Null {
			values = nil
		}
		if err := checkStrings(part, metadata.Get(part), values); err != nil {
			return nil, badReply("metadata."+part, "in %s, %v", name, err)
		}
		metadata = metadata.With(part, values)
	}
	got = got.With("metadata", metadata)
	if withUID(sent) != sent && strings.Contains(kube.Body(got).String(), placeholderUID) {
		return nil, &Refusal{Message: "it writes the object's uid into the result, and only an object in a cluster has one"}
	}
	return got, nil
}

func (r review) has(id identity) bool {
	for _, obj := range r.objects {
		if identityOf(withUID(obj)) == id {
			return true
		}
	}
	return false
}

// checkStrings judges labels or annotations. The server validates them only if the webhook has changed them.
func checkStrings(part string, sent, got *jsontree.Value) error {
	path := field.NewPath("metadata", part)
	if got != nil && got.Kind() != jsontree.Object {
		return fmt.Errorf("%s is not a map", path)
	}
	values := map[string]string{}
	for _, m := range got.Members() {
		if m.Value.Kind() != jsontree.String {
			return fmt.Errorf("%s is not a string", path.Key(m.Name))
		}
		values[m.Name] = m.Value.Text()
	}
	switch {
	case jsontree.Equal(sent, got):
		return nil
	case part == "labels":
		return metavalidation.ValidateLabels(values, path).ToAggregate()
	}
	return validation.ValidateAnnotations(values, path).ToAggregate()
}

// identity is what tells the objects of a review apart.
type identity struct{ namespace, name, uid string }

func identityOf(obj *jsontree.Value) identity {
	metadata := obj.Get("metadata")
	return identity{metadata.Get("namespace").Text(), metadata.Get("name").Text(), metadata.Get("uid").Text()}
}
