package authority

import (
	"crypto/tls"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// RotateAnnotation on the Secret, with any value, asks for a new CA. It is removed when the rotation starts.
const RotateAnnotation = "crdshift.dev/rotate"

// The Secret's keys. docs/webhook.md describes them.
const (
	formatKey   = "format"
	currentKey  = "current.pem"
	nextKey     = "next.pem"
	previousKey = "previous.crt"
	sinceKey    = "since"

	format = "1"
)

// state is the Secret that the replicas share. Any of them may take a rotation's next step:
//
//  1. Make next. The CRDs now trust both CAs.
//  2. After the overlap, next becomes current, and each replica serves a certificate from it.
//  3. After the overlap again, the CRDs stop trusting previous.
type state struct{ *corev1.Secret }

func (s state) bundle() []byte {
	return certificatesIn(s.Data[currentKey], s.Data[nextKey], s.Data[previousKey])
}

func (s state) signer() (tls.Certificate, error) {
	if got := string(s.Data[formatKey]); got != format {
		return tls.Certificate{}, fmt.Errorf("the Secret's format is %q, not %s, so another program or a newer crdshift wrote it; pass an empty Secret to --ca-secret", got, format)
	}
	ca, err := tls.X509KeyPair(s.Data[currentKey], s.Data[currentKey])
	if err != nil {
		return ca, fmt.Errorf("%s is corrupt (%w); remove the Secret's data to start again", currentKey, err)
	}
	return ca, nil
}

// start fills an empty Secret. What the CRDs trusted so far stays trusted for
// one overlap, since replicas with other certificates may still be running.
func (s state) start(now time.Time, trusted []byte) error {
	ca, err := newCA(now)
	s.Data = map[string][]byte{formatKey: []byte(format), currentKey: ca}
	if len(trusted) > 0 {
		s.Data[previousKey] = trusted
	}
	return err
}

// advance takes the step that is due, if any, and names it. Every CRD must already trust the bundle.
func (s state) advance(now time.Time, overlap time.Duration) (step string, err error) {
	ca, err := s.signer()
	if err != nil {
		return "", err
	}
	_, asked := s.Annotations[RotateAnnotation]
	rotating := len(s.Data[nextKey]) > 0 || len(s.Data[previousKey]) > 0
	since, _ := time.Parse(time.RFC3339Nano, string(s.Data[sinceKey]))
	switch {
	case now.After(ca.Leaf.NotAfter):
		return "replaced an expired CA", s.start(now, nil)
	case !rotating && (asked || ca.Leaf.NotAfter.Sub(now) < renewBefore):
		delete(s.Annotations, RotateAnnotation)
		delete(s.Data, sinceKey)
		s.Data[nextKey], err = newCA(now)
		return "created the next CA", err
	case !rotating:
		return "", nil
	case since.IsZero():
		s.Data[sinceKey] = []byte(now.UTC().Format(time.RFC3339Nano))
		return "started an overlap", nil
	case now.Sub(since) < overlap:
		return "", nil
	case len(s.Data[nextKey]) > 0:
		s.Data = map[string][]byte{formatKey: []byte(format), currentKey: s.Data[nextKey], previousKey: certificatesIn(s.Data[currentKey])}
		_, err = s.signer() // so that a damaged next never replaces a good current
		return "switched to the next CA", err
	}
	delete(s.Data, previousKey)
	delete(s.Data, sinceKey)
	return "dropped the previous CA", nil
}
