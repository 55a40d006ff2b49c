// Package reference finds and converts what names an API version without being an object:
// a map with a type, Kyverno's GROUP/VERSION/Kind, an editor's $schema comment, and any other text.
package reference

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/converter"
)

// Move is one kind's way out of a version that its goal does not keep.
type Move struct {
	Kind *engine.Kind
	Goal *catalog.Goal
	From string

	possible      bool
	before, after schema.GroupVersionKind
	dependencies  func() []converter.Dependency
}

// NewMove returns the way of a kind from a version to its goal, even if the goal keeps that version.
func NewMove(kind *engine.Kind, goal *catalog.Goal, from string) *Move {
	m := &Move{Kind: kind, Goal: goal, From: from, possible: goal.Obstacle(from) == nil}
	m.before = schema.FromAPIVersionAndKind(kind.APIVersion(from), kind.Kind)
	m.after = schema.FromAPIVersionAndKind(kind.APIVersion(goal.Version), kind.Kind)
	m.dependencies = sync.OnceValue(func() []converter.Dependency { return kind.Dependencies(from, goal.Version) })
	return m
}

// Old returns the type that the move leaves.
func (m *Move) Old() schema.GroupVersionKind { return m.before }

// New returns the type that it ends in. The move must be [Move.Possible].
func (m *Move) New() schema.GroupVersionKind { return m.after }

// MayBeIn is a quick test of whether a text can name the type that the move leaves.
func (m *Move) MayBeIn(text string) bool {
	return hasWord(text, m.before.Version) && strings.Contains(text, m.before.Group)
}

// Possible reports whether the kind has a version to go to.
func (m *Move) Possible() bool { return m.possible }

// Dependencies lists the fields that the move depends on. The caller must not change them.
func (m *Move) Dependencies() []converter.Dependency { return m.dependencies() }

// Moves is all the moves of a target. It is safe for concurrent use. The zero value has none.
type Moves struct {
	all          []*Move
	byAPIVersion map[string][]*Move
	byKindName   map[string][]*Move
	byKind       map[origin]*Move
	// kept has each apiVersion that some kind stays in.
	kept map[string]bool
	// types has each kind in each of its versions.
	types map[schema.GroupVersionKind]bool
	// groups and versions are the two halves of byAPIVersion's keys.
	groups, versions []string
}

type origin struct {
	kind    *engine.Kind
	version string
}

// NewMoves lists the moves of some kinds, as far as the target has them.
func NewMoves(kinds []*engine.Kind, target catalog.Target) *Moves {
	ms := &Moves{
		byAPIVersion: map[string][]*Move{}, byKindName: map[string][]*Move{}, byKind: map[origin]*Move{},
		kept: map[string]bool{}, types: map[schema.GroupVersionKind]bool{},
	}
	for _, kind := range kinds {
		goal := target[kind.GroupKind]
		if goal == nil {
			continue
		}
		for _, version := range kind.VersionNames() {
			apiVersion := kind.APIVersion(version)
			ms.types[schema.FromAPIVersionAndKind(apiVersion, kind.Kind)] = true
			if goal.Keeps(version) || goal.Version == "" && goal.VersionFinding(version) == nil {
				ms.kept[apiVersion] = true
				continue
			}
			m := NewMove(kind, goal, version)
			ms.all = append(ms.all, m)
			ms.byKind[origin{kind, version}] = m
			ms.byAPIVersion[apiVersion] = append(ms.byAPIVersion[apiVersion], m)
			ms.byKindName[kind.Kind] = append(ms.byKindName[kind.Kind], m)
			ms.groups = append(ms.groups, m.Old().Group)
			ms.versions = append(ms.versions, m.Old().Version)
		}
	}
	slices.Sort(ms.groups)
	ms.groups = slices.Compact(ms.groups)
	slices.Sort(ms.versions)
	ms.versions = slices.Compact(ms.versions)
	return ms
}

// All lists the moves.
func (ms *Moves) All() []*Move { return ms.all }

// OfKind lists the moves of the kinds that have a name.
func (ms *Moves) OfKind(name string) []*Move { return ms.byKindName[name] }

// From returns the move out of a type, or nil.
func (ms *Moves) From(apiVersion, kind string) *Move {
	for _, m := range ms.byAPIVersion[apiVersion] {
		if m.Kind.Kind == kind {
			return m
		}
	}
	return nil
}

// Of returns the move of a kind out of a version, or nil if it has none.
func (ms *Moves) Of(kind *engine.Kind, version string) *Move {
	return ms.byKind[origin{kind, version}]
}

// OutOf lists the moves out of an apiVersion.
func (ms *Moves) OutOf(apiVersion string) []*Move { return ms.byAPIVersion[apiVersion] }

// Keeps reports whether some kind stays in an apiVersion.
func (ms *Moves) Keeps(apiVersion string) bool { return ms.kept[apiVersion] }

// MayBeIn is a quick test of whether a text can name the old version of a move.
func (ms *Moves) MayBeIn(text string) bool {
	isInText := func(group string) bool { return strings.Contains(text, group) }
	return ms.hasOldAPIVersion(text) || (ms.HasOldVersion(text) && slices.ContainsFunc(ms.groups, isInText))
}

// LeavingGroup lists the moves that take a kind out of a group.
func (ms *Moves) LeavingGroup(group string) (moves []*Move) {
	for _, m := range ms.all {
		if m.Old().Group == group && m.Possible() && m.New().Group != group {
			moves = append(moves, m)
		}
	}
	return moves
}

// HasOldVersion reports whether a text has the name of an old version, even with no group beside it.
func (ms *Moves) HasOldVersion(text string) bool {
	return slices.ContainsFunc(ms.versions, func(version string) bool { return version != "v1" && hasWord(text, version) }) || ms.hasOldAPIVersion(text)
}

func (ms *Moves) hasOldAPIVersion(text string) bool {
	for range ms.apiVersionsIn(text) {
		return true
	}
	return false
}
