// Package server runs the conversion webhook over HTTPS, with its probes and metrics.
package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/review"
)

// The API server gives up on a conversion after 30 seconds.
const requestTimeout = 30 * time.Second

// Server serves /convert, /validate, /healthz, /readyz and /metrics.
type Server struct {
	// Registry returns the registry in use, or nil if there is none yet.
	Registry func() *conversion.Registry
	// RulesFit, if set, must succeed for the server to be ready.
	RulesFit func() error
	// ConfirmNotStored, if set, must agree before an object is served without its remainder.
	ConfirmNotStored func(ctx context.Context, crd, version string) error
	Certificate      func(*tls.ClientHelloInfo) (*tls.Certificate, error)
	// ClientCAs, if set, must have signed the certificate of each caller of /convert and /validate.
	ClientCAs *x509.CertPool
	// ShutdownDelay is how long new requests are still taken after the context ends.
	ShutdownDelay time.Duration
	Log           *slog.Logger

	metrics  *metrics
	draining atomic.Bool
}

// Serve answers until ctx ends and the requests under way have finished. plain,
// which may be nil, serves the probes and the metrics without TLS.
func (s *Server) Serve(ctx context.Context, secure, plain net.Listener) error {
	s.metrics = newMetrics(s.Certificate)
	status := http.NewServeMux()
	status.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	status.HandleFunc("GET /readyz", s.ready)
	status.Handle("GET /metrics", s.metrics.handler())
	all := http.NewServeMux()
	all.Handle("/", status)
	reviews := s.admitted(limited(http.HandlerFunc(s.review))) // which share one budget of memory
	all.Handle("/convert", s.metrics.timed(reviews))
	all.Handle("/validate", reviews)

	group, ctx := errgroup.WithContext(ctx)
	s.Log.InfoContext(ctx, "serving", "url", "https://"+secure.Addr().String()+"/convert")
	group.Go(func() error { return s.run(ctx, tls.NewListener(secure, s.tlsConfig()), all) })
	if plain != nil {
		s.Log.InfoContext(ctx, "serving probes and metrics", "url", "http://"+plain.Addr().String())
		group.Go(func() error { return s.run(ctx, plain, status) })
	}
	return group.Wait()
}

// tlsConfig leaves HTTP/2 out. There, reviews that wait for memory would hold up the others on their connection.
func (s *Server) tlsConfig() *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: s.Certificate, NextProtos: []string{"http/1.1"}}
	if s.ClientCAs != nil {
		config.ClientCAs = s.ClientCAs
		config.ClientAuth = tls.VerifyClientCertIfGiven // a probe has none
	}
	return config
}

func (s *Server) run(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      requestTimeout,
		IdleTimeout:       2 * time.Minute, // longer than the API server's, so that it hangs up first
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	if s.draining.CompareAndSwap(false, true) {
		s.Log.InfoContext(ctx, "stopping", "delay", s.ShutdownDelay.String())
	}
	time.Sleep(s.ShutdownDelay)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	return server.Shutdown(grace)
}

func (s *Server) ready(w http.ResponseWriter, _ *http.Request) {
	if err := s.whyNotReady(); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *Server) whyNotReady() error {
	switch {
	case s.Registry() == nil:
		return errNoRegistry
	case s.draining.Load():
		return errors.New("stopping")
	}
	if _, err := s.Certificate(nil); err != nil || s.RulesFit == nil {
		return err
	}
	return s.RulesFit()
}

var errNoRegistry = errors.New("the cluster's CRDs have not been read yet")

func (s *Server) admitted(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The API server does not repeat a review that meets a closing connection, so it is asked to close each itself.
		if s.draining.Load() {
			w.Header().Set("Connection", "close")
		}
		switch {
		case s.ClientCAs != nil && len(r.TLS.VerifiedChains) == 0:
			s.Log.WarnContext(r.Context(), "rejected a caller with no client certificate", "client", r.RemoteAddr)
			http.Error(w, "a client certificate is required", http.StatusUnauthorized)
		case s.Registry() == nil:
			http.Error(w, errNoRegistry.Error(), http.StatusServiceUnavailable)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) review(w http.ResponseWriter, r *http.Request) {
	reviewer := review.Reviewer{Catalog: (*catalog.Catalog)(s.Registry()), Log: s.Log, Converted: s.converted, Validated: s.metrics.countValidation}
	if r.URL.Path == "/validate" {
		reviewer.Validate(w, r)
	} else {
		reviewer.Convert(w, r)
	}
}

func (s *Server) converted(ctx context.Context, outcome review.Outcome, err error) error {
	if err == nil && outcome.Overflow && s.ConfirmNotStored != nil {
		if err = s.ConfirmNotStored(ctx, outcome.CRD, outcome.To); err != nil {
			err = fmt.Errorf("%s: as %s: %w, and %w", outcome.Object, outcome.To, conversion.ErrOverflow, err)
		}
	}
	s.metrics.count(outcome, err)
	return err
}
