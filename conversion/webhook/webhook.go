// Package webhook has the HTTP handlers of a conversion webhook. Mount them in any HTTPS server, controller-runtime's included.
package webhook

import (
	"log/slog"
	"net/http"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/review"
)

// Handler answers ConversionReviews of versions v1 and v1beta1, at any path. A review may have 64 MiB.
type Handler struct {
	// Registry must be set before the first request.
	Registry *conversion.Registry
	// Log gets each failure and overflow, with the object's name but nothing of its contents. It may be nil.
	Log *slog.Logger
}

// ServeHTTP answers one review.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reviewer := review.Reviewer{Catalog: (*catalog.Catalog)(h.Registry), Log: h.Log}
	reviewer.Convert(w, r)
}

// Validator answers the AdmissionReviews of a validating webhook. It rejects a new or changed value that the
// converter cannot convert, or whose converted form is invalid. It never rejects a delete, or a value that was already stored.
type Validator struct {
	// Registry must be set before the first request.
	Registry *conversion.Registry
	// Log gets each rejection, with the names of the object and its fields. It may be nil.
	Log *slog.Logger
}

// ServeHTTP answers one review.
func (v *Validator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reviewer := review.Reviewer{Catalog: (*catalog.Catalog)(v.Registry), Log: v.Log}
	reviewer.Validate(w, r)
}
