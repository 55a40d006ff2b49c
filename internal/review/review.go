// Package review answers the API server's ConversionReviews and AdmissionReviews over HTTP.
package review

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"

	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// MaxBytes limits a request. The API server sends one object
// of at most 3 MiB at a time, but the protocol allows a whole list.
const MaxBytes = 64 << 20

// Reviewer has a handler for each sort of review. Its hooks are optional.
type Reviewer struct {
	Catalog *catalog.Catalog
	// Log gets each failure, with the object's name but nothing of its contents. It may be nil.
	Log *slog.Logger
	// Converted is called for each object with its conversion's error, and returns the error that counts.
	Converted func(context.Context, Outcome, error) error
	// Validated is called for each write of a known kind.
	Validated func(crd, kind string, allowed bool)
}

// form describes one sort of review.
type form struct {
	group, kind string
	// required is a field of the request that must be set. unparsed is a pattern of what is left as text.
	required string
	unparsed jsontree.Path
	// unparsedIfLarge, if set, replaces unparsed in a review of more than [largeBytes].
	unparsedIfLarge jsontree.Path
}

// largeBytes is the size above which a review's objects are parsed one at a time, since a tree is many times larger than its text.
const largeBytes = 256 << 10

// read returns a request's review, or else answers with an HTTP error and returns nil.
func (rv *Reviewer) read(w http.ResponseWriter, r *http.Request, f form) *jsontree.Value {
	review, status, err := f.parse(w, r)
	if err != nil {
		rv.log().WarnContext(r.Context(), "bad request", "status", status, "client", r.RemoteAddr)
		http.Error(w, err.Error(), status)
	}
	return review
}

func (f form) parse(w http.ResponseWriter, r *http.Request) (*jsontree.Value, int, error) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return nil, http.StatusMethodNotAllowed, fmt.Errorf("this address takes a POST of one %s", f.kind)
	}
	tooLarge := func() (*jsontree.Value, int, error) {
		return nil, http.StatusRequestEntityTooLarge, fmt.Errorf("the review is larger than %d bytes", MaxBytes)
	}
	if r.ContentLength > MaxBytes {
		return tooLarge()
	}
	// The stated length is trusted only so far: it costs a client nothing to state it.
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), 64<<10)+bytes.MinRead))
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, MaxBytes)); errors.As(err, new(*http.MaxBytesError)) {
		return tooLarge()
	} else if err != nil {
		return nil, http.StatusBadRequest, fmt.Errorf("reading the review: %w", err)
	}

	if f.unparsedIfLarge != nil && body.Len() > largeBytes {
		f.unparsed = f.unparsedIfLarge
	}
	review, err := jsontree.ParseExcept(body.Bytes(), f.unparsed)
	if err != nil {
		return nil, http.StatusBadRequest, fmt.Errorf("the review is not JSON: %w", err)
	}
	apiVersion := review.Get("apiVersion").Text()
	isKnown := apiVersion == f.group+"/v1" || apiVersion == f.group+"/v1beta1"
	if !isKnown || review.Get("kind").Text() != f.kind || review.Get("request").Get(f.required).Text() == "" {
		return nil, http.StatusBadRequest, fmt.Errorf("expected an %s/v1 or v1beta1 %s with request.%s", f.group, f.kind, f.required)
	}
	return review, http.StatusOK, nil
}

// recoverAs turns a panic into an error, so that it fails only its own review. It must be deferred.
func (rv *Reviewer) recoverAs(ctx context.Context, err *error) {
	if r := recover(); r != nil {
		rv.log().ErrorContext(ctx, "panic", "type", fmt.Sprintf("%T", r), "stack", string(debug.Stack()))
		*err = errors.New("the webhook panicked; its log has the stack")
	}
}

func (rv *Reviewer) log() *slog.Logger {
	if rv.Log == nil {
		return slog.New(slog.DiscardHandler)
	}
	return rv.Log
}
