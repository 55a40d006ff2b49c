package review

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Outcome describes a conversion, as far as it got, for logs and metrics. It has nothing of the object's contents.
type Outcome struct {
	engine.Statistics
	Object finding.Object
	// CRD is empty unless the catalog has the kind and both versions.
	CRD string
}

// Convert answers a ConversionReview. A failed conversion is a review whose result is
// Failure, since the API server shows its client that message but no HTTP error's.
func (rv *Reviewer) Convert(w http.ResponseWriter, r *http.Request) {
	eachObject := jsontree.Keys("request", "objects").Child(jsontree.Any())
	review := rv.read(w, r, form{
		group: "apiextensions.k8s.io", kind: "ConversionReview", required: "desiredAPIVersion",
		unparsed: eachObject.Child(managedFields()...), unparsedIfLarge: eachObject,
	})
	if review == nil {
		return
	}
	objects, err := rv.convertAll(r.Context(), review.Get("request"))
	result := `{"status":"Success"}`
	if err != nil {
		result = `{"status":"Failure","message":` + jsontree.NewString(err.Error()).String() + `}`
	}
	// In pieces, so that the objects are not copied once more.
	answer := net.Buffers{fmt.Appendf(nil, `{"apiVersion":%s,"kind":"ConversionReview","response":{"uid":%s,"result":%s,"convertedObjects":[`,
		review.Get("apiVersion"), jsontree.NewString(review.Get("request").Get("uid").Text()), result)}
	size := len(answer[0]) + len("]}}")
	for i, object := range objects {
		if i < len(objects)-1 {
			object = append(object, ',')
		}
		answer = append(answer, object)
		size += len(object)
	}
	answer = append(answer, []byte("]}}"))
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(size))
	if _, err := answer.WriteTo(w); err != nil {
		rv.log().WarnContext(r.Context(), "answer not delivered", "error", err)
	}
}

func (rv *Reviewer) convertAll(ctx context.Context, request *jsontree.Value) (_ [][]byte, err error) {
	defer rv.recoverAs(ctx, &err)
	desired := request.Get("desiredAPIVersion").Text()
	var converted [][]byte
	for _, object := range request.Get("objects").Items() {
		out, outcome, err := rv.convert(ctx, object.ParsedExcept(managedFields()), desired)
		if rv.Converted != nil {
			err = rv.Converted(ctx, outcome, err)
		}
		if err != nil || outcome.Overflow {
			rv.logFailure(ctx, outcome, desired, err)
		}
		if err != nil {
			return nil, err
		}
		converted = append(converted, out)
	}
	return converted, nil
}

// managedFields is often half of an object, and no converter reads it, so it stays text.
func managedFields() jsontree.Path { return jsontree.Keys("metadata", "managedFields") }

func (rv *Reviewer) convert(ctx context.Context, obj *jsontree.Value, desired string) ([]byte, Outcome, error) {
	size := obj.SourceBytes()
	outcome := Outcome{Object: kube.Identify(obj)}
	k, err := rv.Catalog.Kind(kube.Type(obj).GroupKind())
	if err != nil {
		return nil, outcome, err
	}
	obj, outcome.Statistics, err = k.ConvertContext(ctx, obj, catalog.VersionName(k, desired), converter.Cached)
	if outcome.From != "" {
		outcome.CRD = k.Name
	}
	if err != nil {
		return nil, outcome, fmt.Errorf("%s: %w", outcome.Object, err)
	}
	return obj.Append(make([]byte, 0, size+512)), outcome, nil
}

// logFailure does not log the error itself, since a converter's may quote the object. The client is told that.
func (rv *Reviewer) logFailure(ctx context.Context, outcome Outcome, desired string, err error) {
	message := "conversion failed"
	reason := "the converter failed"
	switch {
	case err == nil:
		message = "served without its remainder"
		reason = "overflow"
	case outcome.Overflow:
		reason = "overflow"
	case errors.Is(err, engine.ErrIncomplete):
		reason = "it is labelled incomplete"
	case outcome.CRD == "":
		reason = "unknown kind or version"
	case ctx.Err() != nil:
		reason = "the request ended"
	}
	o := outcome.Object
	rv.log().WarnContext(ctx, message, "reason", reason, "apiVersion", o.APIVersion, "kind", o.Kind, "namespace", o.Namespace, "name", o.Name, "to", desired)
}
