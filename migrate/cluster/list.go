package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/storage"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
)

const defaultPageSize = 500

// lister pages through a resource's objects, and gets past those that break the list.
//
// One object that cannot be converted fails its whole page. But an object needs
// no conversion in the version that it is stored in, so the lister narrows the
// page down to that object and tries each version.
type lister struct {
	*Client
	resource    resource
	scope       finding.Scope
	accept      string   // a media type, if not plain JSON
	versions    []string // the preferred one first
	size        int
	webhookIsUp func(context.Context) bool

	token string
	limit int
	done  bool
}

// page has its objects as unparsed JSON, in any of the lister's versions.
type page struct {
	items     []*jsontree.Value
	remaining int
	next      string
	// unlistable is an object that cannot be read in any served version, and failure is the reason.
	unlistable key
	failure    error
}

func (l *lister) next(ctx context.Context) (*page, error) {
	l.limit = min(max(2*l.limit, 1), l.size)
	if l.token == "" {
		l.limit = l.size
	}
	p, err := l.fetch(ctx, l.versions[0], l.token, l.limit)
	for isUnconvertible(err) && l.limit > 2 {
		l.limit /= 2
		p, err = l.fetch(ctx, l.versions[0], l.token, l.limit)
	}
	if isUnconvertible(err) {
		l.limit = 1
		p, err = l.one(ctx, l.token)
	}
	if isUnconvertible(err) && l.scope == (finding.Scope{}) { // a key can be spelt out only among all of them
		p, err = l.skip(ctx, err)
	}
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", l.resource.GroupResource, err)
	}
	l.token = p.next
	l.done = p.next == ""
	return p, nil
}

func (l *lister) fetch(ctx context.Context, version, token string, limit int) (*page, error) {
	query := url.Values{"limit": {strconv.Itoa(limit)}, "continue": {token}}
	if l.scope.Selector != "" {
		query.Set("labelSelector", l.scope.Selector)
	}
	list, err := l.do(ctx, request{path: l.resource.path(version, key(l.scope.Namespace+"/"), ""), query: query, accept: l.accept, webhookIsUp: l.webhookIsUp})
	// An expired token comes back renewed, to go on from the same key with newer contents.
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsResourceExpired(err) {
		if renewed := status.ErrStatus.Continue; renewed != token {
			return l.fetch(ctx, version, renewed, limit)
		}
	}
	if err != nil {
		return nil, err
	}
	remaining, _ := metadata(list, "remainingItemCount").Int()
	return &page{items: list.Get("items").Items(), remaining: int(remaining), next: metadata(list, "continue").Text()}, nil
}

// one returns the next object in whichever version can show it.
func (l *lister) one(ctx context.Context, token string) (p *page, err error) {
	for _, version := range l.versions {
		if p, err = l.fetch(ctx, version, token, 1); !isUnconvertible(err) {
			break
		}
	}
	return p, err
}

// skip names the next object, which no version can show, and returns a page
// that leads past it. The server does not say which object failed, but a list
// can start at any key, and fails only if the first object from there does.
// So the key can be spelt out letter by letter. Of several such objects side by
// side it finds the last.
func (l *lister) skip(ctx context.Context, failure error) (*page, error) {
	const (
		letters  = "-./0123456789abcdefghijklmnopqrstuvwxyz"
		afterAll = "~"
		maxKey   = 63 + len("/") + 253
	)
	var start string
	var err error
	if l.token != "" {
		if start, _, err = storage.DecodeContinue(l.token, "/"); err != nil {
			return nil, failure
		}
		start = strings.TrimPrefix(start, "/")
	}
	tokenAt := func(key string) string {
		token, _ := storage.EncodeContinue("/"+key, "/", -1) // fails only for an empty key
		return token
	}
	listable := func(from string) bool {
		// The server takes only a clean path as a key, and no object has any other.
		if err != nil || from < start || path.Clean("/"+from) != "/"+from {
			return false
		}
		if _, err = l.one(ctx, tokenAt(from)); isUnconvertible(err) {
			err = nil
			return false
		}
		return err == nil
	}

	name := strings.TrimSuffix(start, "\x00")
	for name != "" && !listable(name+afterAll) {
		name = name[:len(name)-1]
	}
	for name == "" || !listable(name+"\x00") {
		i := strings.IndexFunc(letters, func(letter rune) bool { return listable(name + string(letter) + afterAll) })
		if i < 0 || len(name) > maxKey {
			return nil, errors.Join(failure, err)
		}
		name += letters[i : i+1]
	}
	return &page{unlistable: key(name), failure: failure, next: tokenAt(name + "\x00")}, nil
}

func (l *lister) unlistableFinding(p *page) finding.Finding {
	return finding.Finding{
		Severity: finding.Error, Code: finding.Unreadable, Object: l.resource.object(l.versions[0], p.unlistable),
		Message: "this object cannot be read in any served version, so every list request fails: " + p.failure.Error(),
		Hint:    "serve the version that the object is stored in, and run again; the objects listed just before it may have the same problem",
	}
}
