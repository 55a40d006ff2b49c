package remote

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
)

var (
	// ErrNoCertificate is returned for a CA that cannot be read.
	ErrNoCertificate = errors.New("the CA holds no PEM certificate, which starts with -----BEGIN CERTIFICATE-----")
	// ErrUnknownAuthority is returned if the webhook's certificate is from another CA than the trusted ones.
	ErrUnknownAuthority = errors.New("its certificate is not from a trusted CA")
	// ErrWrongName is returned if the webhook's certificate is for other names than the one asked for.
	ErrWrongName = errors.New("its certificate is for another name")

	errNoReply = errors.New("did not reply")
)

// Refusal says that the webhook was reached, and failed on what it was sent: with
// the result Failure, with HTTP status 500 or 413, or by closing the connection.
type Refusal struct {
	// Message is the webhook's own, or else says what it did.
	Message string
}

func (r *Refusal) Error() string { return "the webhook refused it: " + r.Message }

// BadReply is a reply that the API server would not accept.
type BadReply struct {
	URL string
	// Field is the one at fault in a converted object, such as metadata.name, or "" if the review as a whole is.
	Field string
	// Problem is a whole clause about the reply.
	Problem string
}

func (b *BadReply) Error() string {
	return fmt.Sprintf("the webhook at %s gave a reply that the API server would not accept: %s", b.URL, b.Problem)
}

func badReply(field, format string, args ...any) error {
	return &BadReply{Field: field, Problem: shorten(fmt.Sprintf(format, args...))}
}

// shorten cuts a text that a webhook has chosen, which may quote a whole object.
func shorten(text string) string {
	const most = 1000
	if short := fmt.Sprintf("%.*s", most, text); len(short) < len(text) {
		return fmt.Sprintf("%s… (%d bytes in all)", short, len(text))
	}
	return text
}

// statusError returns nil for the statuses that the API server takes for success.
func statusError(address string, status int, body []byte) error {
	if status >= http.StatusOK && status <= http.StatusPartialContent {
		return nil
	}
	text := fmt.Sprintf("HTTP %d %s", status, http.StatusText(status))
	if line, _, _ := strings.Cut(strings.TrimSpace(string(body)), "\n"); line != "" {
		text += fmt.Sprintf(" (%.200q)", line)
	}
	switch status {
	case http.StatusInternalServerError, http.StatusRequestEntityTooLarge:
		return &Refusal{Message: "it answered " + text}
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return fmt.Errorf("the webhook at %s answered %s; check the URL's path, which is often /convert", address, text)
	}
	return fmt.Errorf("the webhook at %s answered %s", address, text)
}

// unreachable explains a request that never got to the webhook.
func unreachable(address string, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if name, ok := errors.AsType[x509.HostnameError](err); ok {
		err = fmt.Errorf("%w: %w", ErrWrongName, name)
	} else if errors.As(err, new(x509.UnknownAuthorityError)) {
		err = ErrUnknownAuthority
	} else if errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, new(tls.RecordHeaderError)) {
		err = errors.New("it does not speak TLS, which the API server requires")
	}
	return fmt.Errorf("the webhook at %s cannot be reached: %w", address, err)
}

// isAlert reports whether the webhook ended the TLS handshake, as for want of a client's certificate. A client learns that only after it has written.
func isAlert(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "remote error"
}
