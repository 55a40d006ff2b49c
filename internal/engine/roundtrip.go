package engine

import (
	"fmt"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// roundTrip is an object's conversion to another version and back, and what that lost. The webhook,
// manifests, admission and audits all start from one, and differ only in what they do about the loss.
//
// fitted fits the source's schema and out the target's. Neither has the remainder annotations.
type roundTrip struct {
	direction
	input   *jsontree.Value // without its remainder
	fitted  *jsontree.Value // input without the misfits
	misfits []shape.Misfit  // the unknown and wrongly typed fields of input
	out     *jsontree.Value
	back    *jsontree.Value // the lossy conversion of out to the input's version
	// remainder has what out lacks of every other version, misfits apart.
	remainder remainder.Remainder
	// restored is what the remainder that came with the input gave to out.
	restored remainder.Restored
	// promoted is fitted with the stranded values, of any version, that the converter now has a place for.
	promoted *jsontree.Value
}

// roundTrip converts an object between two different versions.
//
// It works out the object's form in every version, each restored from the
// remainder that came with it, and saves how each differs from the lossy
// conversion of the result. So the route that an object takes does not matter.
//
// If an earlier converter stranded a value that this one has a place for, the
// object is converted as if it had that value already. So every version shows it.
func (d direction) roundTrip(obj *jsontree.Value) (*roundTrip, error) {
	t, err := d.roundTripAsIs(obj)
	if err != nil || t.promoted == t.fitted {
		return t, err
	}
	return d.roundTripAsIs(remainder.Merge(obj, t.fitted, t.promoted))
}

func (d direction) roundTripAsIs(obj *jsontree.Value) (t *roundTrip, err error) {
	t = &roundTrip{direction: d}
	t.remainder, t.input = remainder.Take(obj)
	t.fitted, t.misfits = d.From.Shape.Fit(t.input)
	if t.fitted == nil {
		return nil, fmt.Errorf("the schema of %s does not describe an object", d.From.Name)
	}
	t.promoted = t.fitted
	d.origin = fittedObject{d.From.Shape, t.fitted}
	if t.restored, err = t.restore(d); err != nil {
		return nil, err
	}
	t.out, t.back = t.restored.Form, t.restored.Back
	if t.back == nil {
		if t.back, err = d.reverse().lossy(t.out); err != nil {
			return nil, err
		}
	}
	// What came saved for the input's own version is dropped unread: it would
	// let a writer store fields that admission did not see.
	t.remainder.Release(d.From.Name, t.fitted)
	t.remainder.Saved[d.From.Name] = d.reverse().save(t.back, t.fitted, t.restored.Output)
	delete(t.remainder.Saved, d.To.Name)

	for _, name := range d.kind.Convertible {
		if name == d.From.Name || name == d.To.Name || d.kind.Version(name).Schema == nil {
			continue
		}
		if err := t.saveThirdVersion(name); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// restore returns the input's form in another version.
func (t *roundTrip) restore(d direction) (remainder.Restored, error) {
	output, err := d.lossy(t.fitted)
	if err != nil {
		return remainder.Restored{}, err
	}
	restored := t.remainder.Restore(d.To.Name, remainder.Conversion{
		Input: t.fitted, InputShape: d.From.Shape, Output: output, Shape: d.To.Shape, Forward: d.lossy, Backward: d.reverse().lossy,
		ToOlder: len(t.remainder.Saved[d.To.Name]) > 0 && precedes(d.To.Name, d.From.Name),
	})
	t.promoted = remainder.Merge(t.promoted, t.fitted, restored.Promoted)
	t.remainder.Release(d.To.Name, restored.Form)
	restored.Form = d.fillDefaults(restored.Form) // which leaves Back as it is
	return restored, nil
}

func (t *roundTrip) saveThirdVersion(name string) error {
	third, err := t.kind.load(name)
	if err != nil {
		return err
	}
	restored, err := t.restore(t.between(t.From, third))
	if err != nil {
		return err
	}
	lossy, err := t.between(t.To, third).lossy(t.out)
	if err != nil {
		return err
	}
	t.remainder.Saved[name] = t.between(t.To, third).save(lossy, restored.Form, nil)
	return nil
}
