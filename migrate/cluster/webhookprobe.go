package cluster

import (
	"context"
	"net/url"
	"time"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// webhookIsUp tells an object that crashes the webhook from an outage, by
// reading another in two versions, of which at least one takes a conversion.
func (s *sweep) webhookIsUp(ctx context.Context) bool {
	versions := s.crd.Served(s.storedIn()...)
	if len(versions) < 2 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	converts := func(k key) bool {
		_, first := s.send(ctx, request{path: s.crd.path(versions[0], k, "")})
		_, second := s.send(ctx, request{path: s.crd.path(versions[1], k, "")})
		return first == nil && second == nil
	}
	if canary := s.canary.Load(); canary != nil && converts(*canary) {
		return true
	}
	for _, version := range versions {
		list, _ := s.send(ctx, request{path: s.crd.path(version, "", ""), query: url.Values{"limit": {"5"}}})
		for _, item := range list.Get("items").Items() {
			obj, _ := jsontree.Parse(item.Append(nil))
			if k := keyOf(obj); converts(k) {
				s.canary.Store(&k)
				return true
			}
		}
	}
	return false
}
