package server

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"

	"golang.org/x/sync/semaphore"

	"github.com/crdshift/crdshift/internal/review"
)

// Small reviews have a budget of their own, so that large ones never keep them waiting.
const (
	smallReview = 1 << 20
	smallBudget = 8 << 20
	largeBudget = review.MaxBytes

	arrivingBudget = 8 << 20
	chunkSize      = 16 << 10
)

// budget bounds the memory of some reviews, in bytes.
//
// A review first takes from arriving, a chunk at a time, so a client that stalls holds little more
// than it has sent. Once it has all arrived, or arriving is used up, it waits for its whole size in
// admitted. Nobody waits for arriving, so reviews that have half arrived cannot block each other.
type budget struct {
	arriving, admitted *semaphore.Weighted
}

func newBudget(admitted int64) budget {
	return budget{arriving: semaphore.NewWeighted(arrivingBudget), admitted: semaphore.NewWeighted(admitted)}
}

// admit returns the whole body, of which it has read the start. Unless it fails, the caller must release size from admitted.
func (b budget) admit(ctx context.Context, body io.Reader, size int64) (io.Reader, error) {
	var chunks net.Buffers
	var reserved int64
	defer func() { b.arriving.Release(reserved) }()
	for reserved < size {
		length := min(size-reserved, chunkSize)
		if !b.arriving.TryAcquire(length) {
			break
		}
		reserved += length
		chunk := make([]byte, length)
		n, err := io.ReadFull(body, chunk)
		chunks = append(chunks, chunk[:n])
		if err != nil { // the handler finds the body cut short, if it is
			break
		}
	}
	return io.MultiReader(&chunks, body), b.admitted.Acquire(ctx, size)
}

// limited bounds memory: a review is not converted until those under way leave room for its size.
func limited(next http.Handler) http.Handler {
	small := newBudget(smallBudget)
	large := newBudget(largeBudget)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		budget := large
		size := r.ContentLength
		switch {
		case size > largeBudget:
			http.Error(w, fmt.Sprintf("the review is larger than %d bytes", largeBudget), http.StatusRequestEntityTooLarge)
			return
		case size < 0:
			size = largeBudget
		case size <= smallReview:
			budget = small
		}
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		body, err := budget.admit(ctx, r.Body, size)
		if err != nil {
			http.Error(w, "too many reviews are in progress", http.StatusServiceUnavailable)
			return
		}
		defer budget.admitted.Release(size)
		r = r.WithContext(ctx)
		r.Body = io.NopCloser(body) // the server closes the original
		next.ServeHTTP(w, r)
	})
}
