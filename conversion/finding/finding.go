// Package finding defines what every crdshift command reports.
// docs/findings.md explains each code.
package finding

import "strconv"

// Severity says whether a finding fails the command.
type Severity string

// The severities. An Error gives exit status 1. A Note only informs, and is not counted.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Code names a kind of finding. Codes are stable, and more may be added.
type Code string

// The codes that apply to any API. A kind's own checks add theirs.
const (
	UnknownField    Code = "unknown-field"    // the schema has no such field
	DuplicateField  Code = "duplicate-field"  // a key is written twice, and the last wins
	InvalidValue    Code = "invalid-value"    // the API server's validation rejects a value, or its absence
	UnknownVersion  Code = "unknown-version"  // the kind is known, but not in this version
	UnknownKind     Code = "unknown-kind"     // the group or kind is nearly, but not quite, a known one
	DroppedField    Code = "dropped-field"    // a field has no place in the target version
	ChangedValue    Code = "changed-value"    // the target version holds only a different value
	RevivedField    Code = "revived-field"    // a field that the source ignored would take effect in the target
	HiddenField     Code = "hidden-field"     // a stored object has a field that the API server no longer shows
	Overflow        Code = "overflow"         // the remainder does not fit in the annotations
	Unconvertible   Code = "unconvertible"    // the converter or the webhook failed
	UnsafeEdit      Code = "unsafe-edit"      // the text cannot be changed without changing something else
	IgnoredDocument Code = "ignored-document" // kubectl would pass over this text
	NotAManifest    Code = "not-a-manifest"   // a template, patch or string names a known kind
	OldReference    Code = "old-reference"    // a selector names a version that its objects leave
	Unreadable      Code = "unreadable"       // a file or stored object cannot be read
	Unwritable      Code = "unwritable"       // a file cannot be replaced, or the API server rejects a write
	NotRehearsed    Code = "not-rehearsed"    // a migration cannot see what objects of some version would lose
	DroppedOwner    Code = "dropped-owner"    // a field manager's field has no counterpart in the new version
	CRDChanged      Code = "crd-changed"      // the CRD changed during a migration
	LaterEdit       Code = "later-edit"       // restoring would overwrite what someone wrote since

	OldOwner             Code = "old-owner"              // managedFields name a version that nothing else keeps in use
	UntrueStoredVersions Code = "untrue-stored-versions" // a CRD's storedVersions is not what a snapshot holds
	StrandedValue        Code = "stranded-value"         // only the remainder holds a value, so it is lost with its version

	NoSchema            Code = "no-schema"            // converting needs a CRD that was not given
	InvalidRule         Code = "invalid-rule"         // a rule does not fit the schemas
	UncoveredDifference Code = "uncovered-difference" // two schemas differ, and no rule says so
	ConflictingCRD      Code = "conflicting-crd"      // two CRDs define one version differently, and the later counts
)

// The codes about a version's life, and about targets.
const (
	RemovedVersion    Code = "removed-version"    // the target does not serve this version
	DeprecatedVersion Code = "deprecated-version" // it is served, but will not be for long
	OldVersion        Code = "old-version"        // there is a newer one, or the kind never reached the one asked for
	ManualStep        Code = "manual-step"        // a person must decide how to convert this
	NotChecked        Code = "not-checked"        // this could not be looked at, so it may not be sound
	RetiredField      Code = "retired-field"      // a field is removed on purpose, since nothing depends on it
	GuessedConversion Code = "guessed-conversion" // only apiVersion is changed, though the CRD has a conversion webhook
	NothingMatched    Code = "nothing-matched"    // a target was given, and nothing had to change
	UnmetPrecondition Code = "unmet-precondition" // the target serves an object's version, but fails on something in it
)

// The codes of fixtures.
const (
	GoldenMismatch   Code = "golden-mismatch"   // a conversion, or its findings, differ from the golden file
	MissingGolden    Code = "missing-golden"    // a case lacks a golden file
	OrphanedGolden   Code = "orphaned-golden"   // a golden file belongs to no version or no input
	BrokenLaw        Code = "broken-law"        // a conversion breaks one of the engine's laws
	StaleAcceptance  Code = "stale-acceptance"  // a suite accepts a failure that no longer happens
	UnexercisedField Code = "unexercised-field" // the versions differ in a field that no case sets
	RemainderOnly    Code = "remainder-only"    // a field is not converted, and survives only in the annotations
	LowCoverage      Code = "low-coverage"      // the cases exercise too few of the differences
)

// The codes of a comparison of CRDs. A breaking change is an [Error].
const (
	FieldAdded           Code = "field-added"
	FieldRemoved         Code = "field-removed"
	FieldRetyped         Code = "field-retyped"
	FieldMoved           Code = "field-moved" // a guess
	ValidationTightened  Code = "validation-tightened"
	ValidationLoosened   Code = "validation-loosened"
	DefaultChanged       Code = "default-changed"
	ListTypeChanged      Code = "list-type-changed" // or a list's keys, or a map's type
	VersionAdded         Code = "version-added"
	VersionRemoved       Code = "version-removed"
	StoredVersionRemoved Code = "stored-version-removed"
	ServedChanged        Code = "served-changed"
	StorageChanged       Code = "storage-changed"
	DefinitionChanged    Code = "definition-changed" // a whole CRD, or its scope, kind, conversion or subresources
	RefusedObject        Code = "refused-object"     // an object that the new CRD would reject
	PrunedField          Code = "pruned-field"       // an object's field that the new CRD would drop
)

// Cause says why a field is unknown.
type Cause string

// The causes.
const (
	StaleCRD     Cause = "stale-crd"     // a newer CRD has the field
	OtherVersion Cause = "other-version" // another version of the kind has it
	Misplaced    Cause = "misplaced"     // it belongs at another path
	Typo         Cause = "typo"          // a field with a similar name belongs here
)

// Finding is one fault, with its place and its way out.
type Finding struct {
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	Cause    Cause    `json:"cause,omitempty"`
	// Field is a path in the input object, spelt as the API server does: spec.ports[2].name.
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	File    string `json:"file,omitempty"`
	// Line and Column count from 1, columns in characters. They are 0 if unknown.
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	Object Object `json:"object,omitzero"`
	// Smallest is, for a [BrokenLaw] that is in no file, the smallest object that shows it, as JSON.
	Smallest string `json:"smallest,omitempty"`
	// Acceptance is, for a [BrokenLaw], the entry that would accept it in a suite file of fixtures.
	Acceptance string `json:"acceptance,omitempty"`
	// Source is the text of that line, if known.
	Source string `json:"-"`
}

// Object identifies the object that a finding is about, as it was in the input.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

// String returns the object's kind and name, as in: Widget "team/small".
func (o Object) String() string {
	name := o.Name
	if o.Namespace != "" {
		name = o.Namespace + "/" + name
	}
	return o.Kind + " " + strconv.Quote(name)
}
