package velero

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// maxDraftBytes bounds the objects that are held in memory, since a compressed archive can only be read from its start.
const maxDraftBytes = 1 << 30

// draft is the stored.Draft of a backup. It lets an upgrade's plan find and fix what names an old version without being in it.
//
// Its resources have no CRD. A restore creates each object anew, so how the old cluster stored it does not matter.
type draft struct {
	archive *Archive
	// objects has the JSON of each object by its resource, and then by its entry in the folder "".
	objects map[string]map[entry][]byte
	changed map[entry]bool
}

func hasRelease(known *catalog.Catalog) bool {
	return known.Request() != nil && len(known.Request().Releases) > 0
}

// scan reads the archive into a draft, and makes the plan for it.
func (a *Archive) scan(ctx context.Context, known *catalog.Catalog) (*draft, *upgrade.Plan, error) {
	d := &draft{archive: a, objects: map[string]map[entry][]byte{}, changed: map[entry]bool{}}
	size := 0
	err := a.each(ctx, func(_ *tar.Header, e entry, data []byte) error {
		if !a.isMain(e) || e.resource == "events" || e.resource == "events.events.k8s.io" {
			return nil
		}
		if size += len(data); size > maxDraftBytes {
			return fmt.Errorf("%s has more than %d MiB of objects, which is the limit for --for; convert it with --to, or back up fewer namespaces at a time", a.path, maxDraftBytes>>20)
		}
		if d.objects[e.resource] == nil {
			d.objects[e.resource] = map[entry][]byte{}
		}
		d.objects[e.resource][e.in("")] = slices.Clone(data) // which drops the spare capacity
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	plan, err := upgrade.Scan(ctx, d, known, upgrade.Options{Loss: engine.LossPolicy(a.Loss)})
	return d, plan, err
}

// references returns the plan's problems, without those about an object's own version. The conversion reports those.
func references(plan *upgrade.Plan) []upgrade.Problem {
	return slices.DeleteFunc(slices.Clone(plan.Problems), func(p upgrade.Problem) bool {
		switch p.Code {
		case finding.OldOwnerReference, finding.OldHelmRelease, finding.OldAdmissionRule, finding.OldReference, finding.NotChecked:
			return false
		case finding.OldOwner:
			return p.Field == "metadata.managedFields" // otherwise it is about kubectl's annotation
		}
		return true
	})
}

// findingOf returns a problem's finding, with the name of its entry.
func (a *Archive) findingOf(p upgrade.Problem) finding.Finding {
	p.File = a.path
	if p.Resource != nil {
		p.File += "/" + entryOf(p.Resource, p.Object.Namespace, p.Object.Name).String()
	}
	return p.Finding
}

func entryOf(r *upgrade.Resource, namespace, name string) entry {
	if namespace == "" {
		return entry{resource: r.Name(), rest: path.Join("cluster", name+".json")}
	}
	return entry{resource: r.Name(), rest: path.Join("namespaces", namespace, name+".json")}
}

func (d *draft) entries(resource string) []entry {
	return slices.SortedFunc(maps.Keys(d.objects[resource]), func(a, b entry) int { return strings.Compare(a.rest, b.rest) })
}

func (d *draft) Inventory(context.Context) (*upgrade.Inventory, error) {
	inventory := &upgrade.Inventory{}
	for _, name := range slices.Sorted(maps.Keys(d.objects)) {
		entries := d.entries(name)
		i := slices.IndexFunc(entries, func(e entry) bool { return d.archive.heads[e].gvk.Kind != "" })
		if i < 0 {
			inventory.Unchecked = append(inventory.Unchecked, upgrade.Unchecked{What: name, Cause: errors.New("none of its entries is a JSON object")})
			continue
		}
		gvk := d.archive.heads[entries[i]].gvk
		inventory.Resources = append(inventory.Resources, &upgrade.Resource{
			GroupVersionResource: schema.ParseGroupResource(name).WithVersion(gvk.Version),
			Kind:                 gvk.Kind, Namespaced: strings.HasPrefix(entries[i].rest, "namespaces/"),
		})
	}
	return inventory, nil
}

func (d *draft) List(ctx context.Context, q upgrade.Query, visit func(*jsontree.Value)) error {
	selector, err := labels.Parse(q.Scope.Selector)
	if err != nil {
		return err
	}
	var unreadable error
	for _, e := range d.entries(q.Resource.Name()) {
		if q.Scope.Namespace != "" && !strings.HasPrefix(e.rest, "namespaces/"+q.Scope.Namespace+"/") {
			continue
		}
		switch obj, err := d.read(e); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			unreadable = err
		case selector.Matches(upgrade.LabelsOf(obj)):
			visit(obj)
		}
	}
	return unreadable
}

func (d *draft) Get(_ context.Context, r *upgrade.Resource, _, namespace, name string) (*jsontree.Value, error) {
	return d.read(entryOf(r, namespace, name))
}

// read returns nil if there is no such object.
func (d *draft) read(e entry) (*jsontree.Value, error) {
	data, exists := d.objects[e.resource][e]
	if !exists {
		return nil, nil
	}
	obj, err := jsontree.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not JSON", e) // with nothing of its contents, which may be secret
	}
	return obj, nil
}

func (d *draft) Update(r *upgrade.Resource, object finding.Object, _ upgrade.Depth, change func(*jsontree.Value) (*jsontree.Value, error)) error {
	e := entryOf(r, object.Namespace, object.Name)
	before, err := d.read(e)
	if err != nil {
		return err
	}
	after, err := change(before)
	if err != nil || after == before {
		return err
	}
	d.objects[e.resource][e] = after.AppendCanonical(nil)
	d.changed[e] = true
	return nil
}

// apply returns an entry's data with the draft's changes. A nil draft has no changes.
func (d *draft) apply(e entry, data []byte) []byte {
	if d == nil || !d.changed[e.in("")] {
		return data
	}
	if e.folder == e.version() && e.folder != "" {
		return d.applyToOtherVersion(e, data)
	}
	return d.objects[e.resource][e.in("")]
}

func (d *draft) applyToOtherVersion(e entry, data []byte) []byte {
	main, _ := d.read(e.in("")) // the draft wrote it
	obj, err := jsontree.Parse(data)
	if err != nil {
		return data
	}
	for _, field := range []jsontree.Path{upgrade.OwnerReferencesPath(), ownership.LastAppliedPath()} {
		obj = obj.Set(field, main.At(field))
	}
	return obj.AppendCanonical(nil)
}

// added returns the data of the objects that the archive lacks, under each name that the others of their resource have.
func (d *draft) added() map[string][]byte {
	added := map[string][]byte{}
	for e := range d.changed {
		if _, exists := d.archive.heads[e]; exists {
			continue
		}
		added[e.String()] = d.objects[e.resource][e]
		for other := range d.objects[e.resource] {
			if _, exists := d.archive.heads[other]; exists {
				added[e.in(d.archive.preferredFolder(other)).String()] = d.objects[e.resource][e]
				break
			}
		}
	}
	return added
}
