// Package cluster audits, migrates and restores the objects that an API server stores.
//
// The server does all converting, through the CRD's webhook, so this works for
// any CRD. What is wrong with one object or one CRD is a finding, and the rest go
// on. An error means that the work is unfinished: the cluster stopped answering, or
// the context ended, and then the error wraps its cause. Either way it is safe to
// run again. docs/migrate.md explains the steps.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// DefaultPatience is how long a [Client] keeps retrying during an outage by default.
const DefaultPatience = 2 * time.Minute

// Client audits, migrates and restores objects through one API server. It retries transient errors. Set its fields before its
// first use; after that it is safe for concurrent use.
type Client struct {
	// Patience is how long a request is retried while the server or the webhook
	// is down or overloaded. 0 means [DefaultPatience].
	Patience time.Duration
	// Context is what reports call the cluster, such as a kubeconfig's context. [NewClient] sets it to the server's address.
	Context string
	// Log receives messages about waits and retries. It may be nil.
	Log *slog.Logger

	rest     *rest.RESTClient
	skew     atomic.Int64 // the server's clock less ours; never too high
	reached  atomic.Bool  // the server has answered once
	resumeAt atomic.Int64 // every request waits until then, in Unix nanoseconds
	loggedAt atomic.Int64
}

// NewClient returns a client. Unless config sets a QPS, only the server's priority and fairness limits its rate.
func NewClient(config *rest.Config) (*Client, error) {
	c := &Client{Context: config.Host}
	config = dynamic.ConfigFor(config)
	config.UserAgent = "crdshift"
	config.QPS = cmp.Or(config.QPS, -1)
	config.Burst = cmp.Or(config.Burst, 1)
	config.Timeout = cmp.Or(config.Timeout, 90*time.Second) // the server gives up after 60
	config.WarningHandlerWithContext = rest.NoWarnings{}    // an old version's deprecation, once for each object
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return observer{next, c} })
	var err error
	c.rest, err = rest.UnversionedRESTClientFor(config)
	return c, err
}

// observer records the API server's clock from the Date header of each response.
type observer struct {
	next   http.RoundTripper
	client *Client
}

func (o observer) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := o.next.RoundTrip(r)
	if err == nil {
		o.client.reached.Store(true)
		if now, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			o.client.skew.Store(int64(time.Until(now)))
		}
	}
	return response, err
}

func (c *Client) serverTime() time.Time { return time.Now().Add(time.Duration(c.skew.Load())) }

func (c *Client) log() *slog.Logger { return cmp.Or(c.Log, slog.New(slog.DiscardHandler)) }

// request is a GET unless it has a method. A PATCH is a merge patch, unless it has another type.
type request struct {
	method string
	path   string
	query  url.Values
	body   *jsontree.Value
	accept string // a media type, if not plain JSON
	patch  types.PatchType
	// webhookIsUp, if set, tells an object that crashes the webhook from an outage.
	webhookIsUp func(context.Context) bool
}

// writeMode says whether the server stores a write.
type writeMode int

const (
	persist writeMode = iota
	dryRun
)

func (m writeMode) query() url.Values { return m.queryAs(ownership.Manager) }

func (m writeMode) queryAs(manager string) url.Values {
	query := url.Values{"fieldManager": {manager}}
	if m == dryRun {
		query.Set("dryRun", metav1.DryRunAll)
	}
	return query
}

// send makes one attempt. The items of a list stay unparsed.
func (c *Client) send(ctx context.Context, r request) (*jsontree.Value, error) {
	call := c.rest.Verb(cmp.Or(r.method, http.MethodGet)).AbsPath(r.path).MaxRetries(0).SetHeader("Accept", cmp.Or(r.accept, "application/json"))
	for name := range r.query {
		call.Param(name, r.query.Get(name))
	}
	if r.body != nil {
		call.Body(r.body.Append(nil)).SetHeader("Content-Type", "application/json")
	}
	if r.method == http.MethodPatch {
		call.SetHeader("Content-Type", string(cmp.Or(r.patch, types.MergePatchType)))
	}
	result := call.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, upgrade.WithMissingPermission(err)
	}
	data, _ := result.Raw()
	var opaque jsontree.Path
	if r.query.Has("limit") {
		opaque = jsontree.Keys("items").Child(jsontree.Any())
	}
	answer, err := jsontree.ParseExcept(data, opaque)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNotJSON, err)
	}
	return answer, nil
}

var errNotJSON = errors.New("the response is not JSON, so the address may not be an API server")
