package review

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// mostObjections bounds those that one answer spells out.
const mostObjections = 10

// Validate answers an AdmissionReview. It allows a delete, and whatever it has no converter for.
func (rv *Reviewer) Validate(w http.ResponseWriter, r *http.Request) {
	review := rv.read(w, r, form{
		group: "admission.k8s.io", kind: "AdmissionReview", required: "operation",
		unparsed: jsontree.Keys("request").Child(jsontree.Any(), jsontree.Key("metadata"), jsontree.Key("managedFields")),
	})
	if review == nil {
		return
	}
	response, err := rv.validate(r.Context(), review.Get("request"))
	if err != nil { // which is no verdict, so the webhook's failurePolicy decides
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	response = response.With("uid", jsontree.NewString(review.Get("request").Get("uid").Text()))
	w.Header().Set("Content-Type", "application/json")
	if _, err := w.Write(review.With("request", nil).With("response", response).Append(nil)); err != nil {
		rv.log().WarnContext(r.Context(), "answer not delivered", "error", err)
	}
}

func (rv *Reviewer) validate(ctx context.Context, request *jsontree.Value) (response *jsontree.Value, err error) {
	defer rv.recoverAs(ctx, &err)
	response = jsontree.NewObject().With("allowed", jsontree.NewBool(true))
	write := engine.Write{Object: request.Get("object"), ToStatus: request.Get("subResource").Text() == "status"}
	switch request.Get("operation").Text() {
	case "CREATE":
	case "UPDATE":
		write.Old = request.Get("oldObject")
	default:
		return response, nil
	}
	k := rv.Catalog.Lookup(kube.Type(write.Object).GroupKind())
	if k == nil {
		return response, nil
	}
	var denials, fields []string
	var warnings []*jsontree.Value
	for _, o := range k.Admit(ctx, write) {
		if !o.Warning {
			denials = append(denials, fmt.Sprintf("%.500s", o.Message))
			fields = append(fields, o.Field.String())
		} else if len(warnings) < mostObjections {
			warnings = append(warnings, jsontree.NewString(o.Message))
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if rv.Validated != nil {
		rv.Validated(k.Name, k.Kind, denials == nil)
	}
	if warnings != nil {
		response = response.With("warnings", jsontree.NewArray(warnings...))
	}
	if denials == nil {
		return response, nil
	}
	if more := len(denials) - mostObjections; more > 0 {
		denials, fields = append(denials[:mostObjections], fmt.Sprintf("and %d more", more)), fields[:mostObjections]
	}
	o := kube.Identify(write.Object)
	rv.log().WarnContext(ctx, "rejected a write", "fields", fields, "apiVersion", o.APIVersion, "kind", o.Kind, "namespace", o.Namespace, "name", o.Name)
	status := jsontree.NewObject().With("code", jsontree.NewInt(http.StatusForbidden)).With("message", jsontree.NewString(strings.Join(denials, "; ")))
	return response.With("allowed", jsontree.NewBool(false)).With("status", status), nil
}
