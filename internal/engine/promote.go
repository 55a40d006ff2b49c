package engine

import (
	"slices"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// StrandedVersions lists the other versions for which an object's remainder has stranded values, or may have. A write
// through such a version stores each value where the webhook's converter now puts it, and brings the records up to date.
func StrandedVersions(obj *jsontree.Value) (versions []string) {
	kept, _ := remainder.Take(obj)
	for _, version := range kept.Versions() {
		if version != kube.Version(obj) && slices.ContainsFunc(kept.Saved[version], func(e remainder.Entry) bool { return e.Ambiguous || len(e.Stranded) > 0 }) {
			versions = append(versions, version)
		}
	}
	return versions
}

// Promote returns an object, in its own version, as a write through each of its [StrandedVersions]
// would store it. The result is obj itself if that changes nothing.
func (k *Kind) Promote(obj *jsontree.Value) (*jsontree.Value, error) {
	own, out := k.VersionOf(obj), obj
	for _, version := range StrandedVersions(obj) {
		if !k.webhookCanConvert(own, version) {
			continue
		}
		there, err := k.convertWhole(out, version)
		if err != nil {
			return nil, err
		}
		if out, _, err = k.Convert(there, own, converter.Cached); err != nil {
			return nil, err
		}
	}
	if jsontree.Equal(out, obj) {
		return obj, nil
	}
	return out, nil
}

// WithPlacedValues returns what fits of an object, without its remainder, and with each stranded
// value that the converter now has a place for. It changes nothing else. It is nil if a conversion fails.
func (k *Kind) WithPlacedValues(obj *jsontree.Value) *jsontree.Value {
	for _, other := range k.Convertible {
		d, err := k.webhookDirection(k.VersionOf(obj), other)
		if err != nil || other == d.From.Name {
			continue
		}
		d.discardsRemainder = true
		if t, err := d.roundTripAsIs(obj); err == nil { // which visits every version
			return t.promoted
		}
	}
	return nil
}
