package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubeversion "k8s.io/apimachinery/pkg/version"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// ErrNoSchema is returned for a version that a converter has, but no CRD.
var ErrNoSchema = errors.New("there is no schema")

// Kind is all that is known of one kind: its versions, their schemas, its storage version and its converter.
//
// Every name in Convertible is in Versions, but a version may lack a schema. Once a Kind is
// in use it never changes, so it is safe for concurrent use: change a [Kind.Clone].
type Kind struct {
	schema.GroupKind
	// Name is the CRD's: the plural and the group. Until there is a CRD it is a guess.
	Name string
	// Versions has those of every CRD and of the converter, newest first.
	Versions []*Version
	// Storage is the storage version, or "" unless a cluster has said which that is.
	Storage string

	// Converter is nil for a kind that has only schemas.
	Converter converter.Converter
	// Convertible lists the converter's versions, newest first.
	Convertible []string
	// Schemaless says that the converter names every field that differs, and so runs without schemas, as a pack's does.
	Schemaless bool
	Checks     []Check
	// References are schemas that may be newer than those in use, the most trusted first.
	References []*crd.Version
	// Recognise is set for documents that have no kind. It gives a document's version, or "" if it is not one of these.
	Recognise func(file string, document []byte) string

	definition *crd.CRD // the one installed last, or nil
	// fields is the converter's Fields, which the webhook needs for many objects.
	fields func() []jsontree.Path
}

// Version is one API version of a [Kind]. It comes from a CRD, from the converter, or from both.
type Version struct {
	// Name is like v1 or, for a version in a group that the kind has left, like extensions/v1beta1.
	Name string
	// Schema is nil if only the converter has the version.
	Schema *crd.Version
	Served bool
	// Added names the release that brought a field, by its path.
	Added map[string]string

	apiVersion *jsontree.Value
	drops      []drop
	builtIn    bool // the schema came with the program, and no user or cluster has given another
}

// NewKind returns a kind that has neither a CRD nor a converter yet.
func NewKind(gk schema.GroupKind) *Kind {
	plural, _ := meta.UnsafeGuessKindToResource(gk.WithVersion(""))
	return &Kind{GroupKind: gk, Name: plural.GroupResource().String()}
}

// NewBuiltInKind returns the kind of a CRD that comes with the program. Its
// schemas give way to any that are installed later, and then explain what those lack.
func NewBuiltInKind(c *crd.CRD) *Kind {
	k := NewKind(c.Defines())
	_ = k.Install(c) // there is no other CRD to conflict with
	k.References = slices.Clone(c.Versions)
	for _, v := range k.Versions {
		v.builtIn = true
	}
	return k
}

// Clone returns a copy that may be changed.
func (k *Kind) Clone() *Kind {
	out := *k
	out.References = slices.Clone(k.References)
	out.Versions = make([]*Version, len(k.Versions))
	for i, v := range k.Versions {
		out.Versions[i] = new(*v)
	}
	return &out
}

// Install takes the schemas of a CRD, in place of any that k has for those versions. A
// version that has only a built-in schema can still be converted, but is no longer served.
func (k *Kind) Install(c *crd.CRD) error {
	if k.definition != nil && k.Name != c.Name {
		return fmt.Errorf("the CRDs %s and %s both define %s", k.Name, c.Name, k.GroupKind)
	}
	k.Name = c.Name
	k.definition = c
	for _, v := range k.Versions {
		v.Served = v.Served && !v.builtIn
	}
	for _, given := range c.Versions {
		v := k.addVersion(given.Name)
		v.Schema = given
		v.Served = given.Served
		v.builtIn = false
	}
	return nil
}

// UseConverter replaces the converter.
func (k *Kind) UseConverter(c converter.Converter) {
	k.Converter = c
	k.fields = sync.OnceValue(c.Fields)
	k.Convertible = nil
	k.Versions = slices.DeleteFunc(k.Versions, func(v *Version) bool { return v.Schema == nil })
	for _, v := range k.Versions {
		v.drops = nil // they were the last converter's
	}
	names := c.Versions()
	for _, name := range names {
		k.addVersion(name)
	}
	if k.HubVersion() != "" && len(names) == 1 {
		return // they only name a kind, for its checks or its lifecycle
	}
	for _, v := range k.Versions {
		if slices.Contains(names, v.Name) {
			k.Convertible = append(k.Convertible, v.Name)
		}
	}
}

// addVersion returns the named version, which it adds if need be.
func (k *Kind) addVersion(name string) *Version {
	if v := k.Version(name); v != nil {
		return v
	}
	v := &Version{Name: name, apiVersion: jsontree.NewString(k.APIVersion(name))}
	k.Versions = append(k.Versions, v)
	slices.SortFunc(k.Versions, func(a, b *Version) int { return kubeversion.CompareKubeAwareVersionStrings(b.Name, a.Name) })
	return v
}

// precedes reports whether one version came before another. The API server ranks v1 above v2alpha1, but v1 is the older.
func precedes(a, b string) bool {
	majorA, okA := major(a)
	majorB, okB := major(b)
	if okA && okB && majorA != majorB {
		return majorA < majorB
	}
	return kubeversion.CompareKubeAwareVersionStrings(a, b) < 0
}

// major returns the 2 of v2alpha1.
func major(version string) (int, bool) {
	rest, hasPrefix := strings.CutPrefix(version, "v")
	n, err := strconv.Atoi(strings.TrimSuffix(rest, strings.TrimLeft(rest, "0123456789")))
	return n, hasPrefix && err == nil
}

// HubVersion returns the version that rules convert through, or "" for any other converter.
func (k *Kind) HubVersion() string {
	if k.Converter == nil {
		return ""
	}
	return k.Converter.Hub()
}

// Version returns the named version, or nil.
func (k *Kind) Version(name string) *Version {
	for _, v := range k.Versions {
		if v.Name == name {
			return v
		}
	}
	return nil
}

// APIVersion returns the apiVersion of objects in a version.
func (k *Kind) APIVersion(name string) string {
	if k.Group == "" || strings.Contains(name, "/") {
		return name
	}
	return k.Group + "/" + name
}

// VersionName is the reverse of [Kind.APIVersion]. The kind need not have the result.
func (k *Kind) VersionName(apiVersion string) string {
	if group, name, ok := strings.Cut(apiVersion, "/"); ok && group == k.Group {
		return name
	}
	return apiVersion
}

// VersionOf returns the name of an object's version.
func (k *Kind) VersionOf(obj *jsontree.Value) string {
	return k.VersionName(obj.Get("apiVersion").Text())
}

// Declared lists the fields that the converter's author named. Go types with no declared fields may change others too.
func (k *Kind) Declared() []jsontree.Path {
	if types := k.Types(); types != nil {
		return types.Declared()
	}
	if k.Converter == nil {
		return nil
	}
	return k.Converter.Fields()
}

// Relabels reports whether the kind's converter changes only apiVersion.
func (k *Kind) Relabels() bool { return k.Converter != nil && k.Converter.Relabels() }

// Rules returns the kind's converter if that is made of rules, and else nil.
func (k *Kind) Rules() converter.Rules {
	if k.Converter == nil {
		return nil
	}
	return k.Converter.Rules()
}

// Types returns the kind's converter if that is Go types, and else nil.
func (k *Kind) Types() converter.Types {
	if k.Converter == nil {
		return nil
	}
	return k.Converter.Types()
}

// Remote returns the kind's converter if that is someone else's webhook, and else nil.
func (k *Kind) Remote() converter.Remote {
	if k.Converter == nil {
		return nil
	}
	return k.Converter.Remote()
}

// VersionNames lists the versions, newest first.
func (k *Kind) VersionNames() (names []string) {
	for _, v := range k.Versions {
		names = append(names, v.Name)
	}
	return names
}

// HasSchema reports whether some CRD of the kind is known.
func (k *Kind) HasSchema() bool { return k.definition != nil }

// HasWebhook reports whether the kind's CRD has the conversion strategy Webhook.
func (k *Kind) HasWebhook() bool { return k.definition != nil && k.definition.HasWebhook() }

// StoredVersions returns those that the CRD's status lists.
func (k *Kind) StoredVersions() []string {
	if k.definition == nil {
		return nil
	}
	return k.definition.Status.StoredVersions
}

// Kindless reports whether the kind's documents live only in files, with no kind and no metadata.
func (k *Kind) Kindless() bool { return k.Recognise != nil }

// Converts reports whether the converter leads from one version to the other, and both have a schema.
func (k *Kind) Converts(from, to string) bool {
	_, err := k.direction(from, to)
	return err == nil
}

// CRD returns one CRD with every schema in use, oldest first. Unless the storage version is known, that is the newest.
func (k *Kind) CRD() (*crd.CRD, error) {
	if k.definition == nil {
		return nil, fmt.Errorf("%w for %s; give its CRD", ErrNoSchema, k.GroupKind)
	}
	var versions []*crd.Version
	for _, v := range slices.Backward(k.Versions) {
		if v.Schema != nil {
			versions = append(versions, v.Schema)
		}
	}
	return k.definition.WithVersions(versions, cmp.Or(k.Storage, versions[len(versions)-1].Name)), nil
}

// Installed reports whether a CRD other than a built-in one has the version.
func (v *Version) Installed() bool { return v.Schema != nil && !v.builtIn }

// Shape returns what the version can hold. It fails with [ErrNoSchema], or because the schema is broken.
func (v *Version) Shape() (*shape.Node, error) {
	if v.Schema == nil {
		return nil, fmt.Errorf("%w for %s; give a CRD that has it", ErrNoSchema, v.apiVersion.Text())
	}
	return v.Schema.Shape()
}

// ConvertibleVersion returns one of the converter's versions.
func (k *Kind) ConvertibleVersion(name string) (*Version, error) {
	switch {
	case len(k.Convertible) == 0:
		return nil, fmt.Errorf("%s has a schema but no converter", k.GroupKind)
	case !slices.Contains(k.Convertible, name):
		return nil, fmt.Errorf("%s has no version %q to convert; it has %s", k.GroupKind, name, strings.Join(k.Convertible, ", "))
	}
	return k.Version(name), nil
}
