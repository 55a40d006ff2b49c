package upgrade

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// The flags without which migrate leaves a problem alone.
const (
	FlagSetStorage = "--set-storage"
	FlagRewrite    = "--rewrite"
)

// Problem is a finding together with what migrate can do about it. It keeps no reference to its object's JSON, because a scan may
// find a problem in every object of a cluster. It has Flags only if it has a Remedy.
type Problem struct {
	finding.Finding
	Remedy Remedy
	// Flags are those that the remedy needs.
	Flags []string
	// Resource is where the object is. It is nil for a problem of a whole CRD.
	Resource *Resource
	// Route is the route of the kind whose version is the problem. It may be nil.
	Route *Route
	// Release is the name of a Helm release.
	Release string
	// Manager is the field manager that used an old version, and LastWrite when it last did.
	Manager, LastWrite string
	// Converts has the fields of the object that [RewriteFields] is to convert.
	Converts []jsontree.Path

	cause       cause
	subject     string // what the summary groups it by
	version     string // of Route's kind, if one is named
	blocksWrite bool
	isWaiting   bool           // its remedy is withheld until other problems are fixed
	right       *finding.Right // that was missing, or nil
	// throughStatus says that Manager wrote through the status subresource.
	throughStatus bool
	// inAnnotation says that the object's last-applied annotation has the erased field.
	inAnnotation bool
}

// BlocksWrite reports whether rewriting the object would lose or invalidate a field, or change its meaning. If so, the storage
// version of its CRD must not be switched.
func (p *Problem) BlocksWrite() bool { return p.blocksWrite }

// IsReadFailure reports whether the problem is that objects could not be read.
func (p *Problem) IsReadFailure() bool {
	return p.cause == webhookDown || p.cause == lostVersion || p.cause == unchecked
}

// NeedsSweep reports whether a sweep is what clears the problem, even if other problems keep it from doing so.
func (p *Problem) NeedsSweep() bool {
	if p.cause == storedVersions || p.cause == fieldManager {
		return p.Route.isRemovedByTarget(p.version)
	}
	return p.cause == lostWebhook
}

// IsOnlyDeprecated reports whether the problem is only the use of a version that the target deprecates but still serves.
func (p *Problem) IsOnlyDeprecated() bool {
	return p.version != "" && !p.Route.isRemovedByTarget(p.version)
}

// Remedy is a step of a migration.
type Remedy int

// The remedies, in the order in which they must be taken.
const (
	// NoRemedy is for a problem that needs a manual step, or that does not block the upgrade.
	NoRemedy Remedy = iota
	// RewriteFields converts an object in place.
	RewriteFields
	// Sweep stores all of a CRD's objects again, after switching its storage version if need be.
	Sweep
	// UpdateMetadata is [Plan.MetadataEdits].
	UpdateMetadata
	// NewRevision is [Plan.ConvertRelease].
	NewRevision
)

// cause is a row of the summary. They are in the order in which they are shown.
type cause int

const (
	notInstalled cause = iota
	noCommonVersion
	newerThanTarget
	webhookDown
	lostVersion
	rejectedCRD
	missingKind
	storedVersions
	lostWebhook
	precondition
	strandedValue
	lostField
	manualStep
	doubtfulValue
	unconvertedField
	invalidObject
	unconvertedValue
	fieldManager
	oldClient
	ownerReference
	oldReference
	helmRelease
	admissionRule
	oldRequests
	erasedField
	erasedOldField
	unstorableField
	lastApplied
	retiredField
	unfinishedEdit
	unchecked
)

// title returns the summary's heading for problems with this cause that block the upgrade.
func (c cause) title() string {
	return map[cause]string{
		notInstalled:     "targets that are not installed",
		noCommonVersion:  "kinds with no version in both releases: the upgrade cannot be done in one step",
		newerThanTarget:  "kinds with a newer version than the target has: this would be a downgrade",
		webhookDown:      "conversion webhooks that do not respond",
		lostVersion:      "objects stored in a version that their CRD no longer has: they cannot be read",
		rejectedCRD:      "CRD updates that the API server would reject",
		missingKind:      "kinds that have objects but no CRD in the target",
		storedVersions:   "old versions in storedVersions: the CRD update is rejected",
		lostWebhook:      "versions in storedVersions that no webhook will convert: fields are lost",
		precondition:     "objects in a served version that the target cannot handle",
		strandedValue:    "values stored only in an annotation: they are lost when their version is removed",
		lostField:        "fields that no rule converts: the next write would erase them",
		doubtfulValue:    "values that may be converted already: you must decide",
		unconvertedField: "old fields that a rule converts: the objects must be rewritten",
		unconvertedValue: "values that a rule changes: the objects must be rewritten",
		invalidObject:    "values that would become invalid",
		manualStep:       "fields and objects that need a manual step",
		fieldManager:     "managedFields in an old version: server-side apply breaks",
		oldClient:        "objects written through an old version: that client breaks",
		ownerReference:   "ownerReferences in an old version: garbage collection breaks",
		oldReference:     "references to an old version",
		helmRelease:      "Helm releases with an old version: helm upgrade and uninstall break",
		admissionRule:    "admission rules for only an old version: requests go unchecked",
		oldRequests:      "old versions that a client still requests",
		erasedField:      "fields that were applied too early: the API server has erased them",
		erasedOldField:   "old fields that a write has erased before they were converted",
		unstorableField:  "new fields that the storage version erases: do not apply converted manifests yet",
		lastApplied:      "last-applied annotations with a moved field: kubectl apply cannot remove it",
		retiredField:     "retired fields, which the next write erases and nothing needs",
		unfinishedEdit:   "edits that an interrupted migration did not finish",
		unchecked:        "not checked",
	}[c]
}

// ID is the same for one problem in two scans.
type ID struct {
	cause                   cause
	object                  finding.Object
	field, subject, release string
}

// ID identifies the problem.
func (p *Problem) ID() ID {
	id := ID{cause: p.cause, object: p.Object, field: p.Field, subject: p.subject, release: p.Release}
	id.object.APIVersion = ""
	return id
}

// Summarise counts problems by cause and severity, with the most severe first.
func Summarise(problems []Problem) []finding.Obstacle {
	type row struct {
		severity finding.Severity
		cause    cause
	}
	rows := map[row][]*Problem{}
	for i, p := range problems {
		key := row{p.Severity, p.cause}
		rows[key] = append(rows[key], &problems[i])
	}
	obstacles := []finding.Obstacle{}
	for _, key := range slices.SortedFunc(maps.Keys(rows), func(a, b row) int {
		return cmp.Or(cmp.Compare(a.severity, b.severity), cmp.Compare(a.cause, b.cause)) // error sorts before warning
	}) {
		obstacles = append(obstacles, count(rows[key]))
	}
	return obstacles
}

func count(problems []*Problem) finding.Obstacle {
	first := problems[0]
	o := finding.Obstacle{Code: first.Code, Severity: first.Severity, Title: first.cause.title(), Count: len(problems)}
	if first.IsOnlyDeprecated() {
		what, _, _ := strings.Cut(o.Title, ":")
		o.Title = strings.NewReplacer("an old ", "a deprecated ", "old ", "deprecated ").Replace(what)
	}
	groups := map[string]finding.ObstacleGroup{}
	waitingHint := ""
	for _, p := range problems {
		group := groups[p.subject]
		groups[p.subject] = finding.ObstacleGroup{Subject: p.subject, Count: group.Count + 1, LastWrite: max(group.LastWrite, p.LastWrite)}
		if p.Remedy == NoRemedy {
			if p.isWaiting {
				waitingHint = p.Hint
			} else {
				o.Hint = cmp.Or(o.Hint, p.Hint)
			}
			continue
		}
		o.Automatic++
		o.Flags = slices.Compact(slices.Sorted(slices.Values(append(o.Flags, p.Flags...))))
	}
	o.Hint = cmp.Or(o.Hint, waitingHint)
	o.Groups = slices.SortedFunc(maps.Values(groups), func(a, b finding.ObstacleGroup) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Subject, b.Subject))
	})
	return o
}

// WithoutRemedy returns the problem as one that needs a manual step.
func (p Problem) WithoutRemedy(hint string) Problem {
	p.Remedy = NoRemedy
	p.Flags = nil
	p.Hint = hint
	return p
}

// withRemedy returns the problem as one that migrate clears, and how it does.
func (p Problem) withRemedy(remedy Remedy, action string, flags ...string) Problem {
	p.Remedy = remedy
	p.Flags = flags
	p.Hint = strings.Join(slices.Concat([]string{"migrate"}, flags, []string{action}), " ")
	return p
}

func notChecked(what string, err error, hint string) Problem {
	p := Problem{cause: unchecked, subject: what, Finding: finding.Finding{
		Severity: finding.Error, Code: finding.NotChecked, Message: "not checked: " + what + ": " + err.Error(),
		Hint: cmp.Or(hint, "pass --all to see each reason, or accept the risk with --ignore not-checked"),
	}}
	if missing, ok := errors.AsType[*MissingPermissionError](err); ok {
		p.right = &missing.Right
		p.Hint = "ask an administrator to grant the missing permissions or to run this command, or accept the risk with --ignore not-checked"
	}
	return p
}
