package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// IncompleteLabel marks an object that was served without its remainder, which was too large.
const IncompleteLabel = "crdshift.dev/incomplete"

var (
	// ErrOverflow is returned when the remainder is too large for the annotations.
	ErrOverflow = errors.New("the fields that this version lacks do not fit in the annotations")
	// ErrIncomplete is returned for an object with [IncompleteLabel] on its way to the storage version.
	ErrIncomplete = errors.New("the object has the label " + IncompleteLabel)
)

// Statistics describes one conversion and its remainder.
type Statistics struct {
	// From and To are empty unless both versions can be converted.
	From, To           string
	Bytes, Saved, Held int
	Overflow           bool
	// Stranded counts the values of an older From that only the remainder holds, other than those that are dropped on purpose.
	Stranded int
}

// Convert returns an object in another version as a conversion webhook must: with
// only what the target's schema allows, and the rest in the remainder annotations.
//
// If the remainder is too large it fails with [ErrOverflow], unless the target is known not
// to be the storage version. Then it leaves the remainder out and sets [IncompleteLabel].
func (k *Kind) Convert(obj *jsontree.Value, to string, caching converter.Caching) (*jsontree.Value, Statistics, error) {
	return k.ConvertContext(context.Background(), obj, to, caching)
}

// ConvertContext is [Kind.Convert] with a context for the converter.
func (k *Kind) ConvertContext(ctx context.Context, obj *jsontree.Value, to string, caching converter.Caching) (*jsontree.Value, Statistics, error) {
	d, err := k.webhookDirection(k.VersionOf(obj), to)
	if err != nil {
		return nil, Statistics{}, err
	}
	s := Statistics{From: d.From.Name, To: d.To.Name}
	if d.From.Name == d.To.Name {
		return obj, s, nil
	}
	d.Caching, d.Context = caching, ctx
	incomplete := jsontree.Keys("metadata", "labels", IncompleteLabel)
	if to == k.Storage && obj.At(incomplete) != nil {
		return nil, s, fmt.Errorf("%w: it was read without fields that were too large for %s, and storing it would lose them; use %s for this object",
			ErrIncomplete, d.From.Name, to)
	}
	t, err := d.roundTrip(obj)
	// A trial conversion that was cancelled looks like a saved value that no longer agrees with the object.
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, s, err
	}
	out, err := t.withRemainder()
	annotations := out.Get("metadata").Get("annotations")
	s.Bytes = len(annotations.Get(remainder.SpecAnnotation).Text()) + len(annotations.Get(remainder.StatusAnnotation).Text())
	s.Saved, s.Held = t.remainder.Count()
	if stranded := t.remainder.Recorded(s.From); len(stranded) > 0 && precedes(s.From, s.To) {
		s.Stranded = len(stranded)
	}
	s.Overflow = errors.Is(err, ErrOverflow)
	if s.Overflow && k.Storage != "" && k.Storage != to {
		out = t.out.Set(incomplete, jsontree.NewString("true"))
	} else if err != nil {
		return nil, s, err
	}
	// The API server takes an empty map for a change, and a null breaks server-side apply.
	for _, name := range []string{"labels", "annotations"} {
		if path := jsontree.Keys("metadata", name); len(out.At(path).Members()) == 0 {
			out = out.Set(path, nil)
		}
	}
	return out, s, nil
}

// withRemainder returns the converted object with its remainder, even after [ErrOverflow].
func (t *roundTrip) withRemainder() (*jsontree.Value, error) {
	t.remainder.Hold(t.From.Name, t.misfits)
	return PutRemainder(t.remainder, t.out, t.From.Name)
}

// PutRemainder returns an object, which was converted from a version, with a remainder
// in its annotations. It also fails with [ErrOverflow] if the API server would reject their size.
func PutRemainder(r remainder.Remainder, obj *jsontree.Value, from string) (*jsontree.Value, error) {
	out := r.Put(obj)
	size := 0
	for _, m := range out.Get("metadata").Get("annotations").Members() {
		size += len(m.Name) + len(m.Value.Text())
	}
	if out == obj || size <= validation.TotalAnnotationSizeLimitB {
		return out, nil
	}
	return out, fmt.Errorf("as %s: %w (%d bytes, and the limit is %d); make them smaller, or store and use it as %s",
		kube.Version(obj), ErrOverflow, size, validation.TotalAnnotationSizeLimitB, from)
}

// Failure returns the finding for an object whose conversion failed.
func Failure(err error, hint string) kube.Finding {
	code := finding.Unconvertible
	if errors.Is(err, ErrOverflow) {
		code = finding.Overflow
	}
	return kube.NewFinding(finding.Error, code, nil, err.Error(), hint)
}
