package conversion

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/conversion"
	kjson "sigs.k8s.io/json"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
)

// Kind declares a custom resource and how to convert it: by Go types, in Hub
// and Versions, or else by Rules. [KindsFromScheme] makes those of a whole operator.
//
// Paths are written like spec.size, spec.ports[*].name or spec.conf["a.b"],
// where [*] stands for every item of a list or value of a map.
type Kind struct {
	// CRD is the CustomResourceDefinition with every version, as YAML or JSON.
	// JSON is quicker to load.
	CRD []byte
	// Hub is an empty value of the type that conversions go through. It may be
	// one of the versions, or a model that is never served. Without one, and with
	// no Convertible in Versions, the kind is relabelled: only apiVersion changes.
	Hub conversion.Hub
	// Converter, if set, converts between the Go types in Versions, in place of their own methods. See [UseConverters].
	Converter ObjectConverter
	// Versions has one entry for each version in the CRD.
	Versions []Version
	// Fields lists every path, in any version, that the Go types read or write
	// other than by copying or by a declared move. They are shown nothing else,
	// which is much faster. With no Fields they get the whole object.
	Fields []string
	// Rules is a rules file for one kind. CRD may then be left out, to be given later.
	Rules []byte
	// Kindless is for documents that are no custom resource.
	Kindless *Kindless
	// Checks find mistakes that no schema can.
	Checks []Check
}

// ObjectConverter is controller-runtime's conversion.Converter, which its WithConverter takes.
// In the webhook, the context is that of the API server's request.
type ObjectConverter interface {
	ConvertObject(ctx context.Context, src, dst runtime.Object) error
}

// Version is one API version of a [Kind].
type Version struct {
	Name string
	// Type is an empty value of the version's Go type: a Convertible, or the hub.
	Type runtime.Object
	// Moves lists the subtrees that the hub keeps elsewhere. The engine moves
	// them as they are, with any fields that are newer than the Go types.
	Moves []Move
	// Dropped gives the reason, by its path, for each field of this version that another lacks on
	// purpose. As with a rule's drop, a manifest then loses it with a warning and not
	// with a dropped-field, and the webhook still keeps it in the remainder.
	Dropped map[string]string
	// Added names the release that brought a field, by its path, for fields
	// added without a new API version. It is shown when a CRD lacks the field.
	Added map[string]string
}

// Move says where the hub keeps a field of a version. The two paths must be
// the same up to their last [*].
type Move struct {
	Field, HubField string
}

// Kindless declares documents that belong to an API but live only in files,
// with no kind and no metadata, such as a package's settings. The [Kind]'s CRD
// gives them a name and their schemas, and is never installed.
type Kindless struct {
	// Version returns the version of a file's JSON document, or "" if it is not one of these.
	Version func(file string, document []byte) string
	// Convert returns a JSON document in another version. Both have their fields in the order in which they are written.
	Convert func(document []byte, version string) ([]byte, error)
}

// Check finds mistakes that no schema can. Make one with [NewCheck] or [NewJSONCheck].
type Check struct {
	isHub func(conversion.Hub) bool
	run   engine.Check
}

// NewCheck makes a [Check] of a function on a kind's hub type, which then sees
// objects of every version. Its findings name fields by their paths in the hub,
// and are warnings unless they say otherwise. It must cope with partial objects.
func NewCheck[H conversion.Hub, C any](check func(hub H, config C) []finding.Finding, config C) Check {
	return Check{
		isHub: func(hub conversion.Hub) bool {
			_, ok := hub.(H)
			return ok
		},
		run: engine.Check{OnHub: func(hub conversion.Hub) []finding.Finding { return check(hub.(H), config) }},
	}
}

// NewJSONCheck is like [NewCheck] for a kind with no Go types. T has only the
// fields that the function reads, and gets those that it can hold. The object
// is in the hub's version if the kind has rules, and else in its own.
func NewJSONCheck[T, C any](check func(object *T, config C) []finding.Finding, config C) Check {
	return Check{
		isHub: func(conversion.Hub) bool { return true },
		run: engine.Check{OnJSON: func(object []byte) []finding.Finding {
			typed := new(T)
			_ = kjson.UnmarshalCaseSensitivePreserveInts(object, typed) // it goes on past a wrong type, which the schema reports
			return check(typed, config)
		}},
	}
}
