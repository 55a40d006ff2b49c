// Package snapshot audits and migrates the custom resources in an etcd snapshot, with no
// server and no webhook. Unlike the API, it sees the stored fields that a schema has lost.
package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unique"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/migrate/internal/etcdfile"
)

// crdKeys follows the API server's key prefix, which is usually /registry.
const crdKeys = "/apiextensions.k8s.io/customresourcedefinitions/"

// Snapshot is an open file, which is only ever read. It is not safe for concurrent use.
type Snapshot struct {
	path string
	file *etcdfile.File
	// resources is sorted by name. One etcd may hold several clusters, and so a name twice.
	resources []*resource
	// byPrefix has them by what the keys of their objects start with: /registry/example.org/widgets.
	byPrefix map[string]*resource
	// prefixes has that of each cluster's keys.
	prefixes []string
	// unreadableCRDs are about the CRDs that cannot be read.
	unreadableCRDs []finding.Finding
}

// Open checks a snapshot's hash, and finds its CRDs and their objects under any key prefix.
// It fails if the file is damaged, or has no key that Kubernetes would write for a CRD.
func Open(ctx context.Context, file string) (*Snapshot, error) {
	f, err := etcdfile.Open(file)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{path: file, file: f, byPrefix: map[string]*resource{}}
	if err := s.index(ctx); err != nil {
		_ = f.Close()
		return nil, err
	}
	return s, nil
}

// IsFile reports whether a file starts as an etcd snapshot does.
func IsFile(path string) bool { return etcdfile.Is(path) }

// Close releases the file.
func (s *Snapshot) Close() error { return s.file.Close() }

func (s *Snapshot) index(ctx context.Context) error {
	crds := map[string]etcdfile.Revision{}
	for r := range s.file.Records() {
		key := string(r.Key)
		if r.Deleted {
			delete(crds, key)
		} else if strings.HasSuffix(path.Dir(key)+"/", crdKeys) {
			crds[key] = r.Revision
		}
	}
	if len(crds) == 0 {
		return fmt.Errorf("%s has no CustomResourceDefinition; check that it is a snapshot of the cluster's main etcd, not of a separate etcd for events", s.path)
	}
	for _, key := range slices.Sorted(maps.Keys(crds)) {
		prefix := strings.TrimSuffix(path.Dir(key)+"/", crdKeys)
		s.prefixes = slices.Compact(append(s.prefixes, prefix))
		r, err := newResource(s.file.Get(crds[key]), prefix)
		if err != nil {
			s.unreadableCRDs = append(s.unreadableCRDs, crd.Finding(path.Base(key), finding.Error, finding.Unreadable, err.Error()+", so the CRD's objects are skipped", hintFor(err)))
			continue
		}
		s.byPrefix[r.prefix] = r
		s.resources = append(s.resources, r)
	}
	slices.SortStableFunc(s.resources, func(a, b *resource) int { return cmp.Compare(a.Name, b.Name) })
	for record := range s.file.Records() {
		switch r, key := s.resourceOf(record); {
		case ctx.Err() != nil:
			return ctx.Err()
		case r == nil:
		case record.Deleted:
			delete(r.objects, key)
		default:
			r.objects[key] = entry{record.Revision, unique.Make(peekVersion(record.Value))}
		}
	}
	return nil
}

// resourceOf returns the resource that a record belongs to, or nil, and the object's namespace/name or name.
func (s *Snapshot) resourceOf(record etcdfile.Record) (*resource, string) {
	key := string(record.Key)
	end := len(key)
	for _, namespaced := range []bool{false, true} {
		end = max(strings.LastIndexByte(key[:end], '/'), 0)
		if r := s.byPrefix[key[:end]]; r != nil && r.Namespaced() == namespaced {
			return r, strings.Clone(key[end+1:])
		}
	}
	return nil, ""
}

// CRDs returns the JSON of each CRD that can be read. Its storedVersions also has any version that an object is found in.
func (s *Snapshot) CRDs() (crds [][]byte, _ error) {
	for _, r := range s.resources {
		crds = append(crds, r.withFoundVersions())
	}
	return crds, nil
}

// Unreadable returns an error for each of the named CRDs, or with no names for each of all,
// that the snapshot has but cannot show, such as one that is encrypted.
func (s *Snapshot) Unreadable(names ...string) (findings []finding.Finding) {
	for _, f := range s.unreadableCRDs {
		if len(names) == 0 || slices.Contains(names, f.Object.Name) {
			findings = append(findings, f)
		}
	}
	return findings
}
