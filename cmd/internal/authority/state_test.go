package authority

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/crdshift/crdshift/internal/testkit/must"
)

func trusts(bundle []byte, serving *tls.Certificate, now time.Time) bool {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	_, err := serving.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "a.b.svc", CurrentTime: now})
	return err == nil
}

func started(now time.Time) state {
	s := state{&corev1.Secret{}}
	must.Do(s.start(now, nil))
	return s
}

func TestACAIsRenewedWithAnOverlap(t *testing.T) {
	const overlap = 48 * time.Hour
	now := time.Now()
	s := started(now)
	serving := func() *tls.Certificate { return must.Get(issue(must.Get(s.signer()), []string{"a.b.svc"})) }
	first, lagging, laggingBundle := serving(), serving(), s.bundle()
	var steps []string
	for range 400 {
		now = now.Add(24 * time.Hour)
		if step := must.Get(s.advance(now, overlap)); step != "" {
			steps = append(steps, step)
		}
		// A replica or an API server may be a step behind.
		if !trusts(s.bundle(), lagging, now) || !trusts(laggingBundle, serving(), now) {
			t.Fatalf("a request fails after %q", steps)
		}
		lagging, laggingBundle = serving(), s.bundle()
	}
	if want := []string{"created the next CA", "started an overlap", "switched to the next CA", "started an overlap", "dropped the previous CA"}; !slices.Equal(steps, want) {
		t.Errorf("the steps are %q, want %q", steps, want)
	}
	if trusts(s.bundle(), first, time.Now()) || bytes.Contains(s.bundle(), []byte("KEY")) {
		t.Errorf("the bundle has the first CA, or a key:\n%s", s.bundle())
	}
}

func TestAnExpiredCAIsReplacedAtOnce(t *testing.T) {
	s := started(time.Now().Add(-2 * lifetime))
	must.Get(s.advance(time.Now(), time.Hour))
	if !trusts(s.bundle(), must.Get(issue(must.Get(s.signer()), []string{"a.b.svc"})), time.Now()) {
		t.Error("the certificate is not trusted")
	}
}

// Format 1, as the first release wrote it in mid-rotation. Never change it. The keys are made here, so that none is committed.
func TestFrozenSecretGoesOn(t *testing.T) {
	now := time.Date(2027, 1, 1, 0, 6, 0, 0, time.UTC)
	next := must.Get(newCA(now))
	s := state{&corev1.Secret{Data: map[string][]byte{
		"format": []byte("1"), "current.pem": must.Get(newCA(now)), "next.pem": next, "since": []byte("2027-01-01T00:00:00.5Z"),
	}}}
	if must.Get(s.advance(now, 5*time.Minute)); !bytes.Equal(s.Data["current.pem"], next) || len(s.Data["previous.crt"]) == 0 {
		t.Errorf("the Secret is now %q", s.Data)
	}
}

func TestAnotherProgramsSecretIsRefused(t *testing.T) {
	for _, data := range []map[string][]byte{{"tls.crt": {1}}, {"format": []byte("2")}, {"format": []byte("1"), "current.pem": {1}}} {
		if step, err := (state{&corev1.Secret{Data: data}}).advance(time.Now(), time.Hour); err == nil {
			t.Errorf("%q: took the step %q", data, step)
		}
	}
}
