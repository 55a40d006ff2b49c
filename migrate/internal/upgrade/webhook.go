package upgrade

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// convertedObjects checks the objects of a CRD that has a webhook.
//
// Only a write, if just a dry run, shows for certain what a webhook loses, and a scan sends none. So it reads each
// object in the new version and in the old, and warns of a value that the new has neither at its path nor anywhere else.
func (s *scan) convertedObjects(ctx context.Context, checker *FieldChecker, visit func(*jsontree.Value)) error {
	r := checker.route
	seed := maphash.MakeSeed()
	shown := map[string]contents{} // by uid
	unconverted := 0
	err := s.each(ctx, r.Storage, Whole, func(obj *jsontree.Value) {
		visit(obj)
		switch version := kube.Version(obj); {
		case version == r.Storage:
			if len(checker.Views) > 0 {
				shown[intern(uidOf(obj))] = contentsOf(seed, obj)
			}
			s.addVerdict(obj, checker, checker.Object(obj, nil))
		case s.inventory.hasServer():
			s.addVerdict(obj, checker, Verdict{AtMigration: true, Findings: []kube.Finding{kube.NewFinding(finding.Error, finding.ManualStep, nil,
				"the webhook cannot convert this object to "+r.Storage, "fix or delete the object through "+version)}})
		case r.converts(version, r.Storage):
			out, findings, _ := r.Kind.ConvertManifest(asManifest(obj), r.Storage, engine.RefuseLoss) // both schemas have loaded
			s.addVerdict(obj, checker, Verdict{AtMigration: true, Findings: checker.conversionErrors(findings)})
			if out != nil {
				s.addVerdict(obj, checker, checker.Object(out, nil))
			}
		default:
			unconverted++
		}
	})
	if unconverted > 0 {
		s.add(notChecked(fmt.Sprintf("the fields of %d objects of %s", unconverted, r.crd().Name), errors.New("only the CRD's webhook can convert them"), "pass --rules, or use --cluster"))
	}
	if err != nil || !s.inventory.hasServer() {
		return err
	}
	hint := "migrate tests each write with a dry run, and skips an object that would lose a field"
	if r.SwitchesStorage() {
		hint = "check the webhook's result; if it is correct, make " + r.Storage + " the storage version yourself; " + hint
	}
	for _, version := range checker.Views {
		err := s.list(ctx, version, Whole, func(obj *jsontree.Value) {
			var findings []kube.Finding
			for _, path := range shown[uidOf(obj)].lacks(seed, obj) {
				findings = append(findings, kube.NewFinding(finding.Warning, finding.DroppedField, path,
					fmt.Sprintf("%s has a value that appears nowhere in %s, so the webhook may lose it", path, r.Storage), hint))
			}
			s.addVerdict(obj, checker, Verdict{AtMigration: r.SwitchesStorage(), Findings: findings})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// contents is all that is kept of one revision of an object: the hashes of its values and of their paths.
type contents struct {
	revision string
	hashes   []uint64 // sorted
}

func contentsOf(seed maphash.Seed, obj *jsontree.Value) contents {
	c := contents{revision: intern(obj.Get("metadata").Get("resourceVersion").Text())}
	var add func(jsontree.Path, *jsontree.Value) bool
	add = func(path jsontree.Path, v *jsontree.Value) bool {
		if isScalar(v) {
			c.hashes = append(c.hashes, maphash.String(seed, v.Spelling()), maphash.String(seed, path.String()))
		} else if len(path) > 0 && path.Last().IsKey() {
			c.hashes = append(c.hashes, maphash.String(seed, path.Last().Name))
		}
		if text := v.Text(); text != "" && (text[0] == '{' || text[0] == '[') { // where webhooks save what does not fit
			saved, _ := jsontree.Parse([]byte(text))
			saved.Walk(add)
		}
		return true
	}
	obj.Set(jsontree.Keys("metadata", "managedFields"), nil).Set(ownership.LastAppliedPath(), nil).Walk(add)
	slices.Sort(c.hashes)
	c.hashes = slices.Clone(slices.Compact(c.hashes))
	return c
}

// lacks returns the fields of the same revision in another version that have left no trace.
func (c contents) lacks(seed maphash.Seed, other *jsontree.Value) (paths []jsontree.Path) {
	if c.revision != other.Get("metadata").Get("resourceVersion").Text() {
		return nil
	}
	has := func(text string) bool {
		_, found := slices.BinarySearch(c.hashes, maphash.String(seed, text))
		return found
	}
	kube.Body(other).With("status", nil).Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		holdsData := isScalar(v) && !slices.Contains([]string{"", "0", "false", "null"}, v.Spelling())
		if holdsData && !has(v.Spelling()) && !has(path.String()) {
			paths = append(paths, path)
		}
		return true
	})
	return paths
}

func isScalar(v *jsontree.Value) bool {
	return v != nil && v.Kind() != jsontree.Object && v.Kind() != jsontree.Array
}
