package crdsource

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

const (
	downloadTimeout = 2 * time.Minute
	maxRedirects    = 10
)

func isURL(argument string) bool {
	return regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://`).MatchString(argument)
}

// publicName leaves out the parts of a URL that may be secret.
func publicName(address *url.URL) string {
	return address.Scheme + "://" + address.Host + address.EscapedPath()
}

func download(ctx context.Context, transport http.RoundTripper, address string) (File, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil { // it quotes the address
		return File{}, errors.New("the URL is not valid; percent-encode its special characters")
	}
	name := publicName(request.URL)
	data, err := fetch(transport, request)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	return File{Name: name, Data: data}, nil
}

func fetch(transport http.RoundTripper, request *http.Request) ([]byte, error) {
	if request.URL.Scheme == "oci" {
		return nil, errors.New("OCI registries are not supported; fetch the chart with `helm pull`, and pass the .tgz")
	}
	if request.URL.Scheme != "https" {
		return nil, errors.New("only https URLs are supported; use https, or download the file and pass its path")
	}
	// Some servers label a .tgz as gzip-encoded, and the transport would then unzip it.
	request.Header.Set("Accept-Encoding", "identity")
	client := http.Client{Transport: transport, Timeout: downloadTimeout, CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server returned %d %s; check the URL, or download the file and pass its path", response.StatusCode, http.StatusText(response.StatusCode))
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxBytes:
		return nil, fmt.Errorf("the file is larger than %d MiB; download the file and pass its path", maxBytes>>20)
	case strings.HasPrefix(http.DetectContentType(bytes.TrimPrefix(data, []byte("\ufeff"))), "text/html"):
		return nil, errors.New("the response is an HTML page; use the URL of the raw file")
	}
	return data, nil
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	next.Header.Del("Referer") // it has the query
	if next.URL.Scheme != "https" {
		return fmt.Errorf("the server redirects to %s, and only https URLs are supported", publicName(next.URL))
	}
	if len(earlier) > maxRedirects {
		return fmt.Errorf("the server redirects more than %d times", maxRedirects)
	}
	return nil
}

// withoutURL strips the addresses that net/http quotes in its errors.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if strings.Contains(err.Error(), "Location header") {
		return errors.New("the server redirects to a URL that is not valid")
	}
	return err
}
