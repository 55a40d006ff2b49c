package plan

import (
	"hash/maphash"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/splice"
	"github.com/crdshift/crdshift/migrate/internal/chart"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// Decision is what becomes of a site.
type Decision uint8

// The decisions.
const (
	// Stays means that there is nothing newer to go to.
	Stays Decision = iota
	// Edited means that it is converted, unless its file is held.
	Edited
	// Manual means that a person must change it. The rest of its file is converted.
	Manual
	// Blocked means that a person must act, and that its file stays as it is until then.
	Blocked
)

// Evidence is what a render has shown of an edit.
type Evidence uint8

// The sorts of evidence.
const (
	// NotNeeded is for text that reaches a cluster as it is written.
	NotNeeded Evidence = iota
	// Unconfirmed means that the text is rendered first, and that no render here covers it.
	Unconfirmed
	// Confirmed means that every root which has it renders as it should.
	Confirmed
)

// Site is a place that names an old version, or a field of one, with its decision.
type Site struct {
	// Move is nil for an object in the new version that still has old fields.
	Move *reference.Move
	// Offset is that of its version or, if it names none, of its value.
	Offset          int
	Field           string
	Name, Namespace string
	// NamesVersion is false for a value such as a JSON patch, which status does not count.
	NamesVersion bool
	// IsJudged says that it is a plain manifest, of whose version a check's judge has spoken.
	IsJudged bool
	Decision Decision
	Evidence Evidence
	// Reason says why a person must act.
	Reason *Note

	// isObject says that it is the object of a whole document, and isOfAnyKind that an action writes its kind.
	isObject, isOfAnyKind bool
	// isUnbuilt says that it is a patch or a selector of an object that no build has.
	isUnbuilt bool
	// unproven is its reason if no render confirms it. It is nil if the edit may be written without one.
	unproven *Note
}

// Object identifies the site's type, and its object if it is one.
func (s *Site) Object() finding.Object {
	return finding.Object{APIVersion: s.Move.Kind.APIVersion(s.Move.From), Kind: s.Move.Kind.Kind, Name: s.Name, Namespace: s.Namespace}
}

// Topic says which views show a note.
type Topic uint8

// The topics.
const (
	// AboutText is for what is wrong with the text as it is. Every view shows it.
	AboutText Topic = iota
	// AboutLeftovers is for an old field in a new object. It no longer holds once the file is converted.
	AboutLeftovers
	// AboutConversion is for what a conversion does, or why it cannot.
	AboutConversion
	// AboutSchema is for a judge's verdict.
	AboutSchema
)

// Note is a finding that has an offset but no line yet. -1 is no offset.
type Note struct {
	finding.Finding
	Offset int
	Topic  Topic

	// ifMoved, if set, drops the note unless the repository has a site of that move.
	ifMoved *reference.Move
}

func newNote(topic Topic, severity finding.Severity, code finding.Code, offset int, message, hint string) Note {
	return Note{Finding: finding.Finding{Severity: severity, Code: code, Message: message, Hint: hint}, Offset: offset, Topic: topic}
}

func manualStep(offset int, message, hint string) *Note {
	note := newNote(AboutConversion, finding.Error, finding.ManualStep, offset, message, hint)
	return &note
}

// Content is what a file turned out to be, if it is no stream of manifests. The summary counts it under this name.
type Content string

// The contents.
const (
	Manifests    Content = ""
	NotAManifest Content = "not a manifest"
	Template     Content = "template"
	Patch        Content = "kustomize patch"
	FolderLink   Content = "link to a folder"
	OtherText    Content = "text"
)

// Outcome is what was found in some text and decided of it. Its offsets are in that text.
type Outcome struct {
	Sites []*Site
	Notes []Note
	Edits splice.Edits
	// Objects were examined, and Converted of them change.
	Objects, Converted int
	// Skipped counts the documents that were not examined, by kind, and PassedOver the manifests among them by type.
	Skipped    map[string]int
	PassedOver map[finding.Object]int
	// Held says why the text stays as it is, or is nil.
	Held *Note

	// IsManifest says that kubectl could apply a document of it, and IsBroken that one does not parse.
	IsManifest, IsBroken bool
	looksLikeManifest    bool
	looksLikeTemplate    bool
	isEncrypted          bool
	// undecodable is about the first character that is not UTF-8.
	undecodable *Note
	// accounted has the parts in which an old version needs no mention: it is meant, or has been seen to.
	accounted []template.Span
	// unsure has those in which it may well be meant, so that its mention is only a warning.
	unsure []template.Span
	// redefinitions are edits of whole files, in which a chart defines a version. guards has the APIs that they stop asking for.
	redefinitions []chart.Edit
	guards        []string
	// unseenUses are the definitions that an object may use although no render has it. Each is the edit that would do for
	// that object, with no new text if its fields would have to change too.
	unseenUses []chart.Edit
}

// hold keeps the text as it is. The first reason counts.
func (o *Outcome) hold(reason *Note) {
	o.Notes = append(o.Notes, *reason)
	if o.Held == nil {
		o.Held = reason
	}
}

func (o *Outcome) skip(kind string) {
	if o.Skipped == nil {
		o.Skipped = map[string]int{}
	}
	o.Skipped[kind]++
}

// addInner takes in all of an inner text but its edits. place gives the offset here of one there.
func (o *Outcome) addInner(inner *Outcome, place func(int) int) {
	moved := func(n *Note) *Note {
		if n == nil {
			return nil
		}
		note := *n
		if note.Offset >= 0 {
			note.Offset = place(note.Offset)
		}
		return &note
	}
	for _, site := range inner.Sites {
		site.Offset, site.Reason, site.unproven = place(site.Offset), moved(site.Reason), moved(site.unproven)
		o.Sites = append(o.Sites, site)
	}
	for i := range inner.Notes {
		o.Notes = append(o.Notes, *moved(&inner.Notes[i]))
	}
	for _, span := range inner.accounted {
		o.accounted = append(o.accounted, template.Span{Start: place(span.Start), End: place(span.End)})
	}
	for _, span := range inner.unsure {
		o.unsure = append(o.unsure, template.Span{Start: place(span.Start), End: place(span.End)})
	}
	if o.Held == nil {
		o.Held = moved(inner.Held)
	}
	o.Objects += inner.Objects
	o.Converted += inner.Converted
	o.redefinitions = append(o.redefinitions, inner.redefinitions...)
	o.unseenUses = append(o.unseenUses, inner.unseenUses...)
	o.guards = append(o.guards, inner.guards...)
}

// addPart takes in all of a part of the same text.
func (o *Outcome) addPart(part *Outcome, offset int) {
	o.addInner(part, func(at int) int { return at + offset })
	o.Edits = append(o.Edits, part.Edits.Shifted(offset)...)
	o.Skipped = addCounts(o.Skipped, part.Skipped)
	o.PassedOver = addCounts(o.PassedOver, part.PassedOver)
	o.IsManifest = o.IsManifest || part.IsManifest
	o.IsBroken = o.IsBroken || part.IsBroken
	o.looksLikeManifest = o.looksLikeManifest || part.looksLikeManifest
	o.looksLikeTemplate = o.looksLikeTemplate || part.looksLikeTemplate
	o.isEncrypted = o.isEncrypted || part.isEncrypted
	if o.undecodable == nil && part.undecodable != nil {
		o.undecodable = part.undecodable
		o.undecodable.Offset += offset
	}
}

func addCounts[K comparable](sum, counts map[K]int) map[K]int {
	if sum == nil {
		return counts
	}
	for key, count := range counts {
		sum[key] += count
	}
	return sum
}

// File is an input with its outcome.
type File struct {
	*input.File
	Outcome
	Content Content

	// isWaiting says that it is held only for another file of its group.
	isWaiting bool
	// isCut says that it was read in parts, and sum is the hash of the text that was read.
	isCut bool
	seed  maphash.Seed
	sum   uint64
}

// wantsChange reports whether the file has anything to convert, even if that is only a version that another file defines.
func (f *File) wantsChange() bool {
	return len(f.Edits) > 0 || slices.ContainsFunc(f.Sites, func(s *Site) bool { return s.Decision == Edited })
}

// Changes reports whether the plan converts anything of the file.
func (f *File) Changes() bool { return f.Held == nil && f.wantsChange() }

// Hold keeps the file as it is, for a reason that is about all of it.
func (f *File) Hold(code finding.Code, message, hint string) {
	reason := newNote(AboutConversion, finding.Error, code, -1, message, hint)
	f.hold(&reason)
}
