package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unique"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/etcdfile"
	"github.com/crdshift/crdshift/migrate/internal/stored"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// draft is the [stored.Draft] of a snapshot: the cluster that it holds, with any changes kept in memory.
// It may be read concurrently, but not while it is changed.
type draft struct {
	snapshot *Snapshot
	catalog  *catalog.Catalog
	// crds are copies of the snapshot's resources, as the changes have left them.
	crds    []*resource
	builtIn map[*upgrade.Resource]*folder

	// changed replaces records of the file. added has the revisions among them that are new, oldest first.
	changed map[etcdfile.Revision]etcdfile.Record
	added   []etcdfile.Revision
	reading sync.Mutex // for the file
}

func (s *Snapshot) newDraft(ctx context.Context, known *catalog.Catalog) (*draft, error) {
	if len(s.prefixes) > 1 {
		return nil, fmt.Errorf("%s contains several clusters, under %s; examine each of them with --cluster", s.path, strings.Join(s.prefixes, " and "))
	}
	d := &draft{snapshot: s, catalog: known, builtIn: map[*upgrade.Resource]*folder{}, changed: map[etcdfile.Revision]etcdfile.Record{}}
	for _, r := range s.resources {
		own := *r
		own.objects = maps.Clone(r.objects)
		d.crds = append(d.crds, &own)
	}
	folders, err := s.findBuiltIn(ctx)
	for _, f := range folders {
		d.builtIn[s.describe(f)] = f
	}
	return d, err
}

func (d *draft) Inventory(context.Context) (*upgrade.Inventory, error) {
	inventory := &upgrade.Inventory{Resources: slices.Collect(maps.Keys(d.builtIn))}
	for _, f := range d.snapshot.unreadableCRDs {
		inventory.Unchecked = append(inventory.Unchecked, upgrade.Unchecked{What: f.Object.Name, Cause: errors.New(f.Message)})
	}
	for _, r := range d.crds {
		definition, err := crd.Parse(r.withFoundVersions())
		switch {
		case err != nil:
			return nil, err
		case len(definition.Served()) == 0:
			inventory.Unchecked = append(inventory.Unchecked, upgrade.Unchecked{What: r.Name, Cause: errors.New("the CRD serves no version")})
		default:
			inventory.Resources = append(inventory.Resources, upgrade.ResourceOf(definition))
		}
	}
	slices.SortFunc(inventory.Resources, func(a, b *upgrade.Resource) int { return strings.Compare(a.Name(), b.Name()) })
	return inventory, nil
}

// crd returns the draft's own copy of a custom resource.
func (d *draft) crd(r *upgrade.Resource) *resource {
	i, _ := slices.BinarySearchFunc(d.crds, r.CRD.Name, func(own *resource, name string) int { return strings.Compare(own.Name, name) })
	return d.crds[i]
}

func (d *draft) folder(r *upgrade.Resource) *folder {
	if r.CRD == nil {
		return d.builtIn[r]
	}
	return &d.crd(r).folder
}

func (d *draft) record(revision etcdfile.Revision) etcdfile.Record {
	if record, ok := d.changed[revision]; ok {
		return record
	}
	d.reading.Lock()
	defer d.reading.Unlock()
	return d.snapshot.file.Get(revision)
}

func (d *draft) List(ctx context.Context, q upgrade.Query, visit func(*jsontree.Value)) error {
	selector, err := labels.Parse(q.Scope.Selector)
	if err != nil {
		return err
	}
	read, err := d.reader(q.Resource, q.Version, q.Depth)
	if err != nil {
		return err
	}
	var first error
	unreadable := 0
	for _, key := range d.folder(q.Resource).keys() {
		if q.Scope.Namespace != "" && !strings.HasPrefix(key, q.Scope.Namespace+"/") {
			continue
		}
		obj, err := read(key)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			first = cmp.Or(first, fmt.Errorf("%s: %w; %s", key, err, hintFor(err)))
			unreadable++
		case selector.Matches(upgrade.LabelsOf(obj)):
			visit(obj)
		}
	}
	if first != nil {
		return fmt.Errorf("%d objects cannot be read, such as %w", unreadable, first)
	}
	return nil
}

func (d *draft) Get(_ context.Context, r *upgrade.Resource, version, namespace, name string) (*jsontree.Value, error) {
	read, err := d.reader(r, version, upgrade.Whole)
	if err != nil {
		return nil, err
	}
	return read(path.Join(namespace, name))
}

// reader returns a function that gives an object as a server would show it. That is
// in the version that it is stored in, unless the user gave a webhook that can convert it.
func (d *draft) reader(r *upgrade.Resource, version string, depth upgrade.Depth) (func(key string) (*jsontree.Value, error), error) {
	f := d.folder(r)
	if r.CRD == nil || depth == upgrade.Metadata {
		return func(key string) (*jsontree.Value, error) { return d.stored(f, key, depth) }, nil
	}
	var remote *engine.Kind
	if k := d.catalog.Lookup(r.CRD.Defines()); k != nil && k.Remote() != nil && r.CRD.HasWebhook() {
		var err error
		if remote, err = d.catalog.Installed(r.CRD); err != nil {
			return nil, err
		}
	}
	return func(key string) (*jsontree.Value, error) {
		obj, err := d.stored(f, key, depth)
		if obj == nil {
			return nil, err
		}
		if obj, err = asServed(r.CRD, obj); err != nil || remote == nil {
			return obj, err
		}
		return stored.Show(remote, obj, version), nil
	}, nil
}

// asServed returns a custom resource with its defaults, and without the fields that its own schema hides. check --snapshot reports those.
func asServed(definition *crd.CRD, obj *jsontree.Value) (*jsontree.Value, error) {
	own := definition.Version(kube.Version(obj))
	if own == nil {
		return obj, nil
	}
	node, err := own.Shape()
	if err != nil {
		return nil, err
	}
	obj, _ = node.PruneUnknown(obj)
	return node.WithDefaults(obj), nil
}

// stored returns an object as etcd has it, or nil if there is none.
func (d *draft) stored(f *folder, key string, depth upgrade.Depth) (*jsontree.Value, error) {
	e, exists := f.objects[key]
	if !exists {
		return nil, nil
	}
	return decodeAny(d.record(e.revision).Value, depth)
}

func (d *draft) Update(r *upgrade.Resource, object finding.Object, depth upgrade.Depth, change func(*jsontree.Value) (*jsontree.Value, error)) error {
	f := d.folder(r)
	key := path.Join(object.Namespace, object.Name)
	before, err := d.stored(f, key, depth)
	if err != nil {
		return err
	}
	after, err := change(before)
	if err != nil || after == before {
		return err
	}
	if before == nil {
		return d.add(f, key, after)
	}
	record := d.record(f.objects[key].revision)
	value, err := encodeAny(after, record.Value, depth)
	if err == nil {
		record, err = record.WithValue(value)
	}
	if err == nil {
		d.put(f, key, record)
	}
	return err
}

// add creates a key, in the encoding of the others in its folder.
func (d *draft) add(f *folder, key string, obj *jsontree.Value) error {
	value, err := encodeAny(obj, d.record(f.objects[f.keys()[0]].revision).Value, upgrade.Whole)
	if err != nil {
		return err
	}
	record, err := etcdfile.NewRecord(d.snapshot.file.LastRevision()+int64(len(d.added))+1, f.prefix+"/"+key, value)
	if err != nil {
		return err
	}
	d.added = append(d.added, record.Revision)
	d.put(f, key, record)
	return nil
}

func (d *draft) put(f *folder, key string, record etcdfile.Record) {
	d.changed[record.Revision] = record
	f.objects[key] = entry{record.Revision, unique.Make(peekVersion(record.Value))}
}

// trim makes a version a CRD's storage version, and its only stored one.
func (d *draft) trim(r *resource, storage string) error {
	record, err := r.trimmed(d.record(r.revision), storage)
	if err != nil {
		return err
	}
	trimmed, err := newResource(record, "")
	if err != nil {
		return err
	}
	d.changed[r.revision] = record
	r.CRD = trimmed.CRD
	return nil
}
