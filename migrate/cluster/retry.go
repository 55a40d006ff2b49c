package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// errOutage marks an error that no single object caused. It ends the work on a CRD.
var errOutage = errors.New("the cluster is not responding")

// The server reports all of these as a plain 500, so only the text tells them from an object's own fault.
var (
	webhookDown = regexp.MustCompile(`failed calling webhook|conversion webhook for [^:]* failed: (Post "|an error on the server|the server |unknown|unexpected error when reading)`)
	storageDown = regexp.MustCompile(`etcdserver: (request timed out|leader changed|no leader|too many)|rpc error: code = Unavailable|context canceled|context deadline exceeded|^an error on the server`)
)

// do sends a request, and retries it until the response is not a transient error or the client's patience runs out.
func (c *Client) do(ctx context.Context, r request) (*jsontree.Value, error) {
	const maxCrashes = 4 // of a webhook that converts other objects
	backoff := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 10, Cap: 5 * time.Second}
	patience := cmp.Or(c.Patience, DefaultPatience)
	deadline := time.Now().Add(patience)
	crashes := 0
	for {
		if err := sleep(ctx, time.Until(time.Unix(0, c.resumeAt.Load()))); err != nil {
			return nil, err
		}
		answer, err := c.send(ctx, r)
		switch {
		case ctx.Err() != nil && err != nil:
			return nil, context.Cause(ctx)
		case err == nil || !isTransient(err):
			return answer, err
		case !c.reached.Load():
			return nil, fmt.Errorf("%w: %w", errOutage, err) // more likely a wrong address than an outage
		case time.Now().After(deadline):
			return nil, fmt.Errorf("%w after %s: %w", errOutage, patience, err)
		case webhookDown.MatchString(err.Error()) && r.webhookIsUp != nil && r.webhookIsUp(ctx):
			crashes++
			if crashes == maxCrashes {
				return nil, err
			}
		}
		// The server asks the client as a whole to slow down, so every worker waits.
		if seconds, ok := apierrors.SuggestsClientDelay(err); ok && apierrors.IsTooManyRequests(err) {
			c.resumeAt.Store(time.Now().Add(min(time.Duration(seconds)*time.Second, patience)).UnixNano())
		}
		now := time.Now().Unix()
		if last := c.loggedAt.Load(); now-last >= 10 && c.loggedAt.CompareAndSwap(last, now) {
			c.log().WarnContext(ctx, "retrying", "error", err)
		}
		if err := sleep(ctx, backoff.Step()); err != nil {
			return nil, err
		}
	}
}

// isTransient reports whether the same request may succeed later.
func isTransient(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return !errors.Is(err, errNotJSON)
	}
	switch status.ErrStatus.Code {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	case http.StatusNotFound: // a server that has just started may not know the route yet
		return detailsOf(err).Name == ""
	case http.StatusInternalServerError:
		return apierrors.IsServerTimeout(err) || webhookDown.MatchString(err.Error()) || storageDown.MatchString(err.Error())
	}
	return false
}

// isFatal reports whether an error ends the work on a CRD, not only on one object.
func isFatal(ctx context.Context, err error) bool {
	switch {
	case err == nil:
		return false
	case errors.Is(err, errOutage), errors.Is(err, upgrade.ErrUnreachable), errors.Is(err, errBackup):
		return true
	}
	return ctx.Err() != nil || apierrors.IsUnauthorized(err)
}

// orInterrupt returns the context's cause if ctx has ended, and otherwise err.
func orInterrupt(ctx context.Context, err error) error { return cmp.Or(context.Cause(ctx), err) }

// failsValidation reports whether the schema rejected a field. An admission policy's denial is also a 422, but it has no field
// causes.
func failsValidation(err error) bool {
	return apierrors.IsInvalid(err) && slices.ContainsFunc(detailsOf(err).Causes, func(cause metav1.StatusCause) bool { return cause.Type != "" })
}

// detailsOf returns the details of an API server's error, or the zero value.
func detailsOf(err error) metav1.StatusDetails {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		return *status.ErrStatus.Details
	}
	return metav1.StatusDetails{}
}

// isUnconvertible reports whether the server could not give an object in the version asked for.
func isUnconvertible(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && status.ErrStatus.Code == http.StatusInternalServerError && !errors.Is(err, errOutage) // the reason varies by release
}

// isDeleted reports whether the object is gone. One whose namespace is gone gives a 404 too, but is still stored.
func isDeleted(err error) bool {
	return apierrors.IsNotFound(err) && !errors.Is(err, errOutage) && !isNamespaceGone(err)
}

func isNamespaceGone(err error) bool {
	details := detailsOf(err)
	return apierrors.IsNotFound(err) && details.Kind == "namespaces" && details.Group == ""
}

// untilNoConflict repeats a read-modify-write attempt while it fails with a conflict, up to 20 times.
func untilNoConflict(ctx context.Context, attempt func() error) (err error) {
	backoff := wait.Backoff{Duration: 5 * time.Millisecond, Factor: 1.5, Jitter: 1, Steps: 20, Cap: 500 * time.Millisecond}
	for range 20 {
		if err = attempt(); !apierrors.IsConflict(err) {
			break
		}
		if err := sleep(ctx, backoff.Step()); err != nil {
			return err
		}
	}
	return err
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
