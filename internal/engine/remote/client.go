// Package remote calls someone else's conversion webhook.
//
// A [Client] stands where the API server does: it sends the same ConversionReviews,
// and accepts a reply only if the server would. Its errors are of three sorts:
//
//   - a [Refusal] is the fault of an object, or of the webhook's handling of it;
//   - a [BadReply] breaks the protocol;
//   - any other says that the webhook is out of reach, or too slow.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// DefaultTimeout is how long the API server waits for a reply.
const DefaultTimeout = 30 * time.Second

// maxRedirects is as many as the API server follows.
const maxRedirects = 10

// Endpoint says how to reach a webhook. Its certificate is always verified.
type Endpoint struct {
	// URL is like https://localhost:9443/convert.
	URL string
	// CA has the PEM certificates to trust. With none, the system's are trusted.
	CA []byte
	// ServerName is the name that the certificate must have, if that is not the URL's host.
	ServerName string
	// ReviewVersions is a CRD's conversionReviewVersions. With none, reviews are v1.
	ReviewVersions []string
	// Timeout limits one review; 0 means [DefaultTimeout].
	Timeout time.Duration
	// Dial, if set, opens each connection in place of the network and any proxy.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client calls one webhook. It is safe for concurrent use, and connects only when it is first used.
type Client struct {
	url           string
	reviewVersion string
	timeout       time.Duration
	http          *http.Client

	// slow says that a review of several objects has timed out, so that they now go one by one.
	slow   atomic.Bool
	queues queues
}

// NewClient fails for an endpoint that a CRD could not name.
func NewClient(e Endpoint) (*Client, error) {
	address, err := url.Parse(e.URL)
	switch {
	case err != nil || address.Scheme != "https" || address.Hostname() == "":
		return nil, errors.New("a webhook's URL must be like https://localhost:9443/convert")
	case address.User != nil || strings.ContainsAny(e.URL, "?#"):
		return nil, errors.New("a webhook's URL may have no user, query or fragment, since a CRD's may not")
	}
	version := "v1"
	if len(e.ReviewVersions) > 0 {
		i := slices.IndexFunc(e.ReviewVersions, func(name string) bool { return name == "v1" || name == "v1beta1" })
		if i < 0 {
			return nil, fmt.Errorf("the webhook takes ConversionReviews of %q, and only v1 and v1beta1 exist", e.ReviewVersions)
		}
		version = e.ReviewVersions[i]
	}
	transport := &http.Transport{
		TLSClientConfig:     &tls.Config{ServerName: e.ServerName, MinVersion: tls.VersionTLS12},
		DialContext:         e.Dial,
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     DefaultTimeout,
	}
	if e.Dial == nil {
		transport.Proxy = http.ProxyFromEnvironment
	}
	if len(bytes.TrimSpace(e.CA)) > 0 {
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(e.CA) {
			return nil, ErrNoCertificate
		}
	}
	return &Client{
		url:           e.URL,
		reviewVersion: "apiextensions.k8s.io/" + version,
		timeout:       cmp.Or(e.Timeout, DefaultTimeout),
		http:          &http.Client{Transport: transport, CheckRedirect: checkRedirect},
	}, nil
}

// checkRedirect follows a redirect that repeats the POST, unless it leads to plain HTTP, where no certificate is verified.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if next.Method != http.MethodPost || next.URL.Scheme != "https" || len(via) >= maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// URL returns the webhook's address, for messages.
func (c *Client) URL() string { return c.url }

// Close closes the connections that are not in use.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Review sends exactly one ConversionReview, and returns the objects in an apiVersion such as example.org/v2.
//
// As in the API server, each has the metadata that it was sent with, but for labels and annotations.
// One that has no uid is sent with a placeholder, since the objects that a webhook gets from a cluster have one.
// Nothing is pruned or defaulted, before or after. A reply in another order is noticed
// only among objects that differ in name, namespace or uid.
func (c *Client) Review(ctx context.Context, objects []*jsontree.Value, apiVersion string) ([]*jsontree.Value, error) {
	r := review{version: c.reviewVersion, uid: string(uuid.NewUUID()), objects: objects, desired: apiVersion}
	reply, err := c.post(ctx, r.request())
	if err != nil {
		return nil, err
	}
	converted, err := r.readReply(reply)
	if bad, ok := errors.AsType[*BadReply](err); ok {
		bad.URL = c.url
	}
	return converted, err
}

// post returns the body of a successful answer.
func (c *Client) post(parent context.Context, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(parent, c.timeout)
	defer cancel()
	var sent atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:      func(string) { sent.Store(false) },
		WroteHeaders: func() { sent.Store(true) },
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"?timeout="+c.timeout.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, */*")
	request.Header["Idempotency-Key"] = nil // is not sent, but lets a request go again if its connection had gone stale

	var reply []byte
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		reply, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	}
	switch {
	case parent.Err() != nil:
		return nil, parent.Err()
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("the webhook at %s %w within %s", c.url, errNoReply, c.timeout)
	case err != nil && sent.Load() && !isAlert(err): // which is what a panic looks like
		return nil, &Refusal{Message: "it closed the connection with no reply; its log may say why"}
	case err != nil:
		return nil, unreachable(c.url, err)
	case len(reply) > maxReplyBytes:
		return nil, &BadReply{URL: c.url, Problem: fmt.Sprintf("it is larger than %d MiB", maxReplyBytes>>20)}
	}
	return reply, statusError(c.url, response.StatusCode, reply)
}
