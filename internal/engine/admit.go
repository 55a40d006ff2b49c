package engine

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Write is a create or an update as admission sees it: both objects are in the version that the client uses.
type Write struct {
	Object *jsontree.Value
	// Old is nil for a create.
	Old *jsontree.Value
	// ToStatus says that the write is to the status subresource.
	ToStatus bool
}

// Objection is what is wrong with one field of a [Write].
type Objection struct {
	Field   jsontree.Path
	Message string
	// Warning says that the write may go ahead.
	Warning bool
	// identity is the same for the same fault in the old and the new object, even if a list's items have moved.
	identity string
}

// Admit returns the objections to a write. Conversion never fails on a bad value, because one stored object must not
// break a list, so this is where new bad values are stopped. It has no objection to what the old object had already.
func (k *Kind) Admit(ctx context.Context, w Write) []Objection {
	changesOnlyMetadata := w.Old != nil && jsontree.Equal(kube.Body(w.Object), kube.Body(w.Old)) && !w.changesRemainder()
	if k.Converter == nil || changesOnlyMetadata {
		return nil
	}
	a := admission{Write: w, ctx: ctx, kind: k}
	objections, err := a.objectionsTo(w.Object)
	if err != nil {
		objections = []Objection{{Message: "the object cannot be converted: " + err.Error()}}
	}
	if w.Old != nil && len(objections) > 0 {
		known, oldErr := a.objectionsTo(w.Old)
		if objections = without(objections, known); oldErr != nil {
			objections = nil // whatever made the old object fail hides what else it had
		}
	}
	if a.changesSavedStatus() {
		objections = append(objections, Objection{
			Field:   jsontree.Keys("metadata", "annotations", remainder.StatusAnnotation),
			Message: "the annotation " + remainder.StatusAnnotation + " holds status, which only the status subresource may change; read the object again, and leave the annotation as it is",
		})
	}
	return objections
}

// without takes one objection away for each known one, so that a second copy of a bad value counts as new.
func without(objections, known []Objection) []Objection {
	counts := map[string]int{}
	for _, o := range known {
		counts[o.identity]++
	}
	return slices.DeleteFunc(objections, func(o Objection) bool {
		counts[o.identity]--
		return counts[o.identity] >= 0
	})
}

func (w Write) changesRemainder() bool {
	return slices.ContainsFunc([]string{remainder.SpecAnnotation, remainder.StatusAnnotation}, func(key string) bool {
		path := jsontree.Keys("metadata", "annotations", key)
		return !jsontree.Equal(w.Object.At(path), w.Old.At(path))
	})
}

// admission validates one write. It only reads the objects.
type admission struct {
	Write
	ctx  context.Context
	kind *Kind
}

func (a admission) changesSavedStatus() bool {
	if a.Old == nil || a.ToStatus {
		return false
	}
	v := a.kind.Version(a.kind.VersionOf(a.Object))
	hasStatusSubresource := v != nil && v.Schema != nil && v.Schema.HasStatus
	return hasStatusSubresource && !jsontree.Equal(remainder.SavedStatus(a.Object), remainder.SavedStatus(a.Old))
}

// objectionsTo returns the objections to one of the write's objects. It fails if the converter does.
func (a admission) objectionsTo(obj *jsontree.Value) (objections []Objection, _ error) {
	from := a.kind.VersionOf(obj)
	for _, to := range a.kind.Convertible {
		d, err := a.kind.webhookDirection(from, to)
		if err != nil || to == from { // a version with no schema is not in the cluster
			continue
		}
		// A write must be right in the version that stores it, and in those that its readers will move to.
		// An older version often has narrower limits, which must not keep clients from using a newer one.
		mustBeValid := to == a.kind.Storage || (a.kind.Version(to).Served && precedes(from, to))
		if !mustBeValid && !a.changesRemainder() {
			continue
		}
		d.Context = a.ctx
		t, err := d.roundTripAsIs(obj)
		if err != nil {
			return nil, err
		}
		if mustBeValid {
			objections = slices.Concat(objections, t.unconverted(), t.invalid(t.out), t.newlyStranded())
		} else if plain, err := d.lossy(t.fitted); err == nil && !jsontree.Equal(plain, t.out) {
			objections = append(objections, without(t.invalid(t.out), t.invalid(plain))...)
		}
		if a.mayInject() {
			objections = append(objections, t.injected()...)
		}
	}
	return objections, nil
}

// mayInject is false for a create in the storage version, as in a restore from a backup. That stores the annotation and nothing more.
func (a admission) mayInject() bool {
	storedAsSent := a.kind.Storage == "" || a.kind.Storage == a.kind.VersionOf(a.Object)
	return a.changesRemainder() && (a.Old != nil || !storedAsSent)
}

func (t *roundTrip) object(field jsontree.Path, value *jsontree.Value, cause, message string) Objection {
	return Objection{Field: field, Message: message, identity: fmt.Sprint(t.To.Name, " ", field.Pattern(), " ", cause, " ", string(value.AppendCanonical(nil)))}
}

// unconverted objects to the values that the converter failed on, or leaves to a person.
func (t *roundTrip) unconverted() (objections []Objection) {
	for _, r := range t.explain(t.fitted) {
		if r.Outcome != converter.Failed && r.Outcome != converter.Manual {
			continue
		}
		message := r.Message
		if r.Outcome == converter.Manual && r.Hint != "" {
			message += "; " + r.Hint
		}
		value := t.fitted.At(r.Path)
		if len(r.Path) < 2 { // a remark on the whole of spec must not stop every edit of it
			value = nil
		}
		objections = append(objections, t.object(r.Path, value, "unconverted", message))
	}
	return objections
}

// quotedValue matches the start of the API server's message about a field, up to the end of the value that it quotes.
var quotedValue = regexp.MustCompile(`^(?s).*["\]}\d]: |\[\d+\]`)

// invalid objects to what the other version's schema rejects in a form of the object.
func (t *roundTrip) invalid(form *jsontree.Value) (objections []Objection) {
	for _, fault := range t.To.Faults(form) {
		path, absent := form.Resolve(fault.Place())
		if len(path) > 0 && kube.IsResourceField(path[0].Name) {
			continue // the API server judges metadata itself
		}
		// A rule on an object or a list is the same fault after an edit of some other field in it.
		value := form.At(path)
		if value.IsCollection() {
			value = nil
		}
		cause := absent + " " + quotedValue.ReplaceAllString(fault.Message, "")
		o := t.object(path, value, cause, "the object would be invalid in "+t.To.Name+": "+fault.Message)
		o.Field = t.reverse().moves().Path(path)
		objections = append(objections, o)
	}
	return objections
}

// newlyStranded warns the client of values that a reader of a newer version will not see.
func (t *roundTrip) newlyStranded() (objections []Objection) {
	if !precedes(t.From.Name, t.To.Name) {
		return nil
	}
	for _, path := range t.remainder.Recorded(t.From.Name) {
		o := t.object(path, nil, "stranded", fmt.Sprintf("%s has no place in %s, so only an annotation keeps it", path, t.To.Name))
		o.Warning = true
		objections = append(objections, o)
	}
	return objections
}

// injected objects to the values that a forged annotation would add to the object, where no admission policy has seen them.
func (t *roundTrip) injected() (objections []Objection) {
	for _, path := range leavesNotIn(t.promoted, t.fitted) {
		objections = append(objections, t.object(path, t.promoted.At(path), "injected",
			fmt.Sprintf("crdshift's annotation would set %s; set that field in the object itself, or read the object again", path)))
	}
	return objections
}
