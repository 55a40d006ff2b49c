package server

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func selfSigned() (*tls.Certificate, *x509.CertPool) {
	key := must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der := must.Get(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	pool := x509.NewCertPool()
	pool.AddCert(must.Get(x509.ParseCertificate(der)))
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, pool
}

func TestWhoMayCall(t *testing.T) {
	serving, roots := selfSigned()
	known, clientCAs := selfSigned()
	stranger, _ := selfSigned()
	registry := must.Get(conversion.NewRegistry())
	s := &Server{
		Registry: func() *conversion.Registry { return registry }, ClientCAs: clientCAs, Log: slog.New(slog.DiscardHandler),
		Certificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return serving, nil },
	}
	listen := func() net.Listener { return must.Get(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")) }
	secure, plain := listen(), listen()
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx, secure, plain) }()

	const review = `{"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview","request":{"desiredAPIVersion":"a/v1"}}`
	https, none := "https://"+secure.Addr().String(), &tls.Certificate{}
	for _, c := range []struct {
		why, method, address string
		client               *tls.Certificate
		maxTLS               uint16
		status               int // 0 if the handshake must fail
	}{
		{"a known client", http.MethodPost, https + "/convert", known, tls.VersionTLS12, http.StatusOK},
		{"no certificate", http.MethodPost, https + "/convert", none, 0, http.StatusUnauthorized},
		{"a stranger's certificate", http.MethodPost, https + "/convert", stranger, 0, 0},
		{"TLS 1.1", http.MethodPost, https + "/convert", known, tls.VersionTLS11, 0},
		{"a probe", http.MethodGet, https + "/readyz", none, 0, http.StatusOK},
		{"no TLS", http.MethodPost, "http://" + plain.Addr().String() + "/convert", none, 0, http.StatusNotFound},
	} {
		client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{
			RootCAs: roots, MinVersion: tls.VersionTLS10, MaxVersion: c.maxTLS,
			GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return c.client, nil },
		}}}
		status := 0
		response, err := client.Do(must.Get(http.NewRequestWithContext(ctx, c.method, c.address, strings.NewReader(review))))
		if err == nil {
			status, err = response.StatusCode, response.Body.Close()
		}
		if status != c.status {
			t.Errorf("%s: status %d (%v), want %d", c.why, status, err, c.status)
		}
	}
	if stop(); <-ended != nil {
		t.Error("the shutdown failed")
	}
}

func TestLargeReviewsWaitAndSmallOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var admitted atomic.Int32
		release := make(chan struct{})
		handler := limited(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			admitted.Add(1)
			<-release
		}))
		send := func(size int64) *httptest.ResponseRecorder {
			w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", nil)
			r.ContentLength = size
			go handler.ServeHTTP(w, r)
			synctest.Wait()
			return w
		}
		for _, size := range []int64{30 << 20, 30 << 20, 30 << 20, -1, 5000} {
			send(size)
		}
		if w := send(largeBudget + 1); w.Code != http.StatusRequestEntityTooLarge || admitted.Load() != 3 {
			t.Errorf("status %d over the limit; %d are under way, want two large ones and the small one", w.Code, admitted.Load())
		}
		close(release)
		if synctest.Wait(); admitted.Load() != 5 {
			t.Errorf("%d were answered, want 5", admitted.Load())
		}
	})
}
