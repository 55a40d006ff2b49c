// Package crddiff finds what changed between two CRDs or two versions of one,
// finds the objects that the change affects, and drafts conversion rules for it.
package crddiff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/compare"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// definition returns a version's entry. [Diff.Load] has decoded it.
func definition(c *crd.CRD, version string) *apiextensionsv1.CustomResourceDefinitionVersion {
	entry, _ := c.Version(version).Definition()
	return entry
}

func schemaOf(c *crd.CRD, version string) *compare.Schema {
	return definition(c, version).Schema.OpenAPIV3Schema
}

// Diff is a comparison of two states of a CRD, either of which may be nil, or of two of its versions.
type Diff struct {
	Old, New *crd.CRD
	// From and To, if set, are the versions to compare. Old and New are then the same.
	From, To string
	// Stored lists the versions that objects may be stored in, if a cluster has said so.
	Stored []string
	// Target and Rules complete the commands in hints. Target is the value of --for that names New, and Rules is a --rules flag or "".
	Target, Rules string

	findings []finding.Finding
}

// Load decodes the schemas of both sides, and must succeed before anything else is asked of d.
func (d *Diff) Load() error {
	for _, side := range []*crd.CRD{d.Old, d.New} {
		if side == nil {
			continue
		}
		for _, v := range side.Versions {
			if _, err := v.Definition(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Name returns the name of the CRD.
func (d *Diff) Name() string { return cmp.Or(d.New, d.Old).Name }

// pair is two versions whose schemas are compared. converted says that a webhook lies between them.
type pair struct {
	from, to  string
	converted bool
}

// pairs has each version that both sides have and, if the storage version changes, the old and the new one.
func (d *Diff) pairs() (pairs []pair) {
	switch {
	case d.From != "":
		return []pair{{from: d.From, to: d.To}}
	case d.Old == nil || d.New == nil:
		return nil
	}
	for _, v := range d.Old.Versions {
		if d.New.Version(v.Name) != nil {
			pairs = append(pairs, pair{from: v.Name, to: v.Name})
		}
	}
	if from, to := d.Old.Storage(), d.New.Storage(); from != to {
		pairs = append(pairs, pair{from, to, d.New.HasWebhook()})
	}
	return pairs
}

// Findings returns the changes. Those that break objects or clients are errors.
func (d *Diff) Findings() []finding.Finding {
	d.findings = nil
	switch {
	case d.Old == nil:
		d.add(d.New, "", "metadata.name", finding.Note, finding.DefinitionChanged, "the CRD is new", "")
	case d.New == nil:
		d.add(d.Old, "", "metadata.name", finding.Error, finding.DefinitionChanged, "the CRD is removed", "deleting a CRD deletes all its objects")
	case d.From == "":
		d.wholeCRD()
		d.versions()
	}
	for _, p := range d.pairs() {
		for _, c := range compare.WithMoves(schemaOf(d.Old, p.from), schemaOf(d.New, p.to)) {
			d.addChange(p, c)
		}
	}
	return d.findings
}

func (d *Diff) add(side *crd.CRD, version, field string, severity finding.Severity, code finding.Code, message, hint string) *finding.Finding {
	f := crd.Finding(side.Name, severity, code, side.Spec.Names.Kind+": "+message, hint)
	if v := side.Version(version); v != nil {
		v.Place(&f, field)
	} else {
		side.Place(&f, field)
	}
	d.findings = append(d.findings, f)
	return &d.findings[len(d.findings)-1]
}

func (d *Diff) wholeCRD() {
	before := d.Old.Spec
	after := d.New.Spec
	if before.Scope != after.Scope {
		d.add(d.New, "", "spec.scope", finding.Error, finding.DefinitionChanged, fmt.Sprintf("the scope changes from %s to %s", before.Scope, after.Scope), "the API server rejects this change; create a new CRD")
	}
	if before.Names.Kind != after.Names.Kind {
		d.add(d.New, "", "spec.names.kind", finding.Error, finding.DefinitionChanged, "the kind was "+before.Names.Kind, "the API server rejects this change; create a new CRD")
	}
	usual := before.Names.Kind + "List"
	if cmp.Or(before.Names.ListKind, usual) != cmp.Or(after.Names.ListKind, usual) && before.Names.Kind == after.Names.Kind {
		d.add(d.New, "", "spec.names.listKind", finding.Error, finding.DefinitionChanged, "the listKind changes", "typed clients will not be able to list these objects")
	}
	aliases := func(n apiextensionsv1.CustomResourceDefinitionNames) []string {
		return slices.Concat([]string{cmp.Or(n.Singular, strings.ToLower(n.Kind))}, n.ShortNames, n.Categories)
	}
	if gone := slices.DeleteFunc(aliases(before.Names), func(name string) bool { return slices.Contains(aliases(after.Names), name) }); len(gone) > 0 {
		d.add(d.New, "", "spec.names", finding.Warning, finding.DefinitionChanged, fmt.Sprintf("kubectl no longer accepts the names %q", gone), "check your scripts")
	}
	for _, v := range d.New.Versions {
		// Nothing is new if it was served without a webhook before. The storage version's own change is compared in full.
		was := d.Old.Version(v.Name)
		wasUnconverted := was != nil && was.Served && !d.Old.HasWebhook()
		isUnconverted := v.Served && !d.New.HasWebhook()
		if !isUnconverted || wasUnconverted {
			continue
		}
		if changes := slices.DeleteFunc(compare.Changes(schemaOf(d.New, d.New.Storage()), schemaOf(d.New, v.Name)), func(c compare.Change) bool { return !c.Structural() }); len(changes) > 0 {
			d.add(d.New, v.Name, "name", finding.Error, finding.DefinitionChanged,
				fmt.Sprintf("%s is served with no conversion webhook, but differs from the storage version %s, for example in %s", v.Name, d.New.Storage(), changes[0].Old.Path.Pattern()),
				"the API server would change only apiVersion, and objects would lose the fields that differ; add a conversion webhook to the CRD")
		}
	}
}

func (d *Diff) versions() {
	stored := d.Stored
	if stored == nil {
		stored = append(slices.Clone(d.Old.Status.StoredVersions), d.Old.Storage())
	}
	for _, was := range d.Old.Versions {
		switch is := d.New.Version(was.Name); {
		case is == nil && !slices.Contains(stored, was.Name) && was.Served:
			d.add(d.Old, was.Name, "name", finding.Error, finding.VersionRemoved, was.Name+" is removed while still served", "move clients and manifests to another version, and set served: false in an earlier release")
		case is == nil && !slices.Contains(stored, was.Name):
			d.add(d.Old, was.Name, "name", finding.Note, finding.VersionRemoved, was.Name+", which was not served, is removed", "")
		case is == nil:
		case was.Served && !is.Served:
			d.add(d.New, was.Name, "served", finding.Error, finding.ServedChanged, was.Name+" is no longer served", "first move clients to another version, and convert the manifests with crdshift convert")
		case is.Served && !was.Served:
			d.add(d.New, was.Name, "served", finding.Note, finding.ServedChanged, was.Name+" is now served", "")
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(stored))) {
		if d.New.Version(name) == nil {
			steps := "keep the version, change the storage version, and run crdshift migrate " + d.Name() + " first"
			if field := d.erasedField(name); field != nil {
				steps = "changing the storage version alone would erase " + field.Pattern() + ", so run " + d.command("status --cluster") + ", and follow its steps"
			}
			d.add(d.Old, name, "name", finding.Error, finding.StoredVersionRemoved, name+" is removed while objects may be stored in it", "the API server rejects this change; "+steps)
		}
	}
	for _, is := range d.New.Versions {
		if was := d.Old.Version(is.Name); was == nil {
			d.add(d.New, is.Name, "name", finding.Note, finding.VersionAdded, is.Name+" is added", "")
		} else {
			before := definition(d.Old, is.Name)
			after := definition(d.New, is.Name)
			d.subresources(is.Name, before.Subresources, after.Subresources)
			for _, field := range before.SelectableFields {
				if !slices.Contains(after.SelectableFields, field) {
					d.add(d.New, is.Name, "selectableFields", finding.Error, finding.DefinitionChanged, is.Name+" can no longer be selected by "+field.JSONPath, "lists and watches with that selector will fail")
				}
			}
		}
	}
	if from, to := d.Old.Storage(), d.New.Storage(); from != to {
		hint := "stored objects stay in the old version until you run crdshift migrate " + d.Name()
		if field := d.erasedField(from); field != nil {
			hint = "after the switch, any write erases " + field.Pattern() + ", so pause the clients, and convert the stored objects at once with " + d.command("migrate --rewrite")
		}
		d.add(d.New, to, "storage", finding.Warning, finding.StorageChanged, fmt.Sprintf("the storage version changes from %s to %s", from, to), hint)
	}
}

// erasedField returns a field of a stored version that the new storage version lacks, or nil if there is none or a webhook converts it.
func (d *Diff) erasedField(stored string) jsontree.Path {
	// The objects move under whichever CRD has both versions: the new one if it keeps the stored version, and otherwise the old one.
	side := d.New
	if d.New.Version(stored) == nil {
		side = d.Old
	}
	field, _ := side.PrunedField(stored, d.New.Storage()) // a schema that does not compile gets the general hint
	return field
}

// command returns a crdshift command that has the new CRD as its target.
func (d *Diff) command(words string) string {
	return strings.TrimSpace("crdshift " + words + " --for " + d.Target + " " + d.Rules)
}

func (d *Diff) subresources(version string, was, is *apiextensionsv1.CustomResourceSubresources) {
	was = cmp.Or(was, &apiextensionsv1.CustomResourceSubresources{})
	is = cmp.Or(is, &apiextensionsv1.CustomResourceSubresources{})
	if (was.Status == nil) != (is.Status == nil) {
		d.add(d.New, version, "subresources", finding.Error, finding.DefinitionChanged, version+" gains or loses the status subresource", "update every client that writes the status")
	}
	scale := is.Scale.DeepCopy()
	if was.Scale != nil && scale != nil && was.Scale.LabelSelectorPath == nil { // which may be added
		scale.LabelSelectorPath = nil
	}
	if was.Scale != nil && !equality.Semantic.DeepEqual(was.Scale, scale) {
		d.add(d.New, version, "subresources.scale", finding.Error, finding.DefinitionChanged, version+" changes or loses the scale subresource", "check the autoscalers and other clients that scale these objects")
	}
}

func (d *Diff) addChange(p pair, c compare.Change) {
	side := d.New
	version := p.to
	at := c.New.Path
	if c.New.Schema == nil && c.Old.Schema != nil {
		side = d.Old
		version = p.from
		at = c.Old.Path
	}
	named := at
	hint := map[finding.Code]string{
		finding.FieldRemoved:        "the next write to an object erases the field's value; remove a field only in a new version, with a converter",
		finding.FieldRetyped:        "change a field's type only in a new version, with a converter",
		finding.ValidationTightened: "pass --objects or --cluster to list the objects that would be rejected",
		finding.DefaultChanged:      "a default also applies to stored objects that lack the field, when they are read",
		finding.ListTypeChanged:     "server-side apply will merge the field differently, and the API server may reject duplicates",
	}[c.Code]
	between := "in " + p.to
	if p.from != p.to {
		between = "from " + p.from + " to " + p.to
	}
	if p.from != p.to && c.Structural() {
		hint = "this change needs a converter; --write-rules drafts one"
	}
	if p.converted && c.Severity != finding.Note {
		c.Severity = finding.Warning
		hint = "the CRD's webhook must convert this field"
	}
	switch {
	case c.Code == finding.FieldMoved:
		named = c.Old.Path
		hint = "this is a guess: " + c.Reason
	case c.Severity == finding.Note:
		hint = ""
	}
	message := fmt.Sprintf("%s, %s %s", between, cmp.Or(named.Pattern(), "the object"), c.Text)
	d.add(side, version, pointer(schemaOf(side, version), at), c.Severity, c.Code, message, hint).Field = named.Pattern()
}

// pointer spells the place in a version's entry where a field is described.
func pointer(s *compare.Schema, path jsontree.Path) string {
	parts := []string{"schema", "openAPIV3Schema"}
	for i := 0; i < len(path) && s != nil; i++ {
		switch _, declared := s.Properties[path[i].Name]; {
		case path[i].IsKey() && declared:
			parts = append(parts, "properties", path[i].Name)
		case s.Items != nil:
			parts = append(parts, "items")
		default:
			parts = append(parts, "additionalProperties")
		}
		s = compare.Field{Schema: s}.Child(path[i]).Schema
	}
	return strings.Join(parts, ".")
}
