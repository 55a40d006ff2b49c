package main

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

type versionID struct{ group, kind, version string }

// lifecycle has the releases in which things happened to one version of a kind. "" means that it has not happened,
// except for introduced, where it means that the first release has the version.
type lifecycle struct {
	introduced, stored, deprecated, removed string
	// backported lists patch releases of older branches that gained the version.
	backported []string
	// removedFields maps a field to the first release in which this version lacks it.
	removedFields map[string]string
	// neverServed is for a version that another channel has.
	neverServed bool
}

// releases lists those that the lifecycle mentions.
func (l *lifecycle) releases() []string {
	all := slices.Concat([]string{l.introduced, l.stored, l.deprecated, l.removed}, l.backported, slices.Collect(maps.Values(l.removedFields)))
	return slices.DeleteFunc(all, func(release string) bool { return release == "" })
}

// lifecycles works out the lifecycle of each version that some release serves.
func lifecycles(history []snapshot) map[versionID]*lifecycle {
	all := map[versionID]*lifecycle{}
	for _, s := range history {
		for id, v := range s.versions {
			if v.Served && all[id] == nil {
				all[id] = lifecycleOf(id, history)
			}
		}
	}
	return all
}

func lifecycleOf(id versionID, history []snapshot) *lifecycle {
	isServed := func(s snapshot) bool { return s.versions[id].Served }
	l := &lifecycle{}
	start := slices.IndexFunc(history, isServed)
	// A version that first shows in a patch release, and that the next minor release lacks, was backported.
	for history[start].tag.isPatch {
		minorEnd := start + 1
		for minorEnd < len(history) && history[minorEnd].tag.isPatch {
			minorEnd++
		}
		gap := slices.IndexFunc(history[minorEnd:], isServed)
		if gap <= 0 {
			break
		}
		l.backported = append(l.backported, history[start].tag.release())
		start = minorEnd + gap
	}
	end := len(history)
	for !isServed(history[end-1]) {
		end--
	}
	if start > 0 {
		l.introduced = history[start].tag.release()
	}
	if end < len(history) {
		l.removed = history[end].tag.release()
	}
	serving := slices.DeleteFunc(slices.Clone(history[start:end]), func(s snapshot) bool { return !isServed(s) })
	l.stored = lastStart(serving, func(s snapshot) bool { return s.versions[id].Storage })
	if serving[len(serving)-1].versions[id].Deprecated {
		l.deprecated = lastStart(serving, func(s snapshot) bool { return s.versions[id].Deprecated })
	}
	l.removedFields = removedFields(id, history[:start+1], serving)
	return l
}

// lastStart returns the last release in which something became true, or "".
// An earlier start was undone, or was a backport.
func lastStart(history []snapshot, holds func(snapshot) bool) (release string) {
	for i, s := range history {
		if holds(s) && (i == 0 || !holds(history[i-1])) {
			release = s.tag.release()
		}
	}
	return release
}

// removedFields finds the fields that a version's last schema lacks, and that the kind lost while it kept its version:
// this version, or an older one before this one came. A manifest may still have those, and a relabel would carry them over.
func removedFields(id versionID, before, serving []snapshot) map[string]string {
	removed := map[string]string{}
	last := serving[len(serving)-1].versions[id].root()
	add := func(lost [][]string, in tag) {
		for _, path := range lost {
			if !last.allows(path) {
				removed[formatPath(path)] = in.release()
			}
		}
	}
	for i := 1; i < len(before); i++ {
		for other := range before[i].versions {
			if other.group == id.group && other.kind == id.kind {
				add(before[i].lostSince(before[i-1], other), serving[0].tag)
			}
		}
	}
	for i := 1; i < len(serving); i++ {
		add(serving[i].lostSince(serving[i-1], id), serving[i].tag)
	}
	return removed
}

// lostSince lists the fields that a version has lost since an earlier release.
func (s snapshot) lostSince(earlier snapshot, id versionID) [][]string {
	return lostFields(earlier.versions[id].root(), s.versions[id].root(), nil)
}

var plainName = regexp.MustCompile(`^[\w-]+$`)

// formatPath writes a path as rules do: spec.ports[*].name, or spec.conf["a.b"].
func formatPath(path []string) string {
	var text strings.Builder
	for _, step := range path {
		switch {
		case step == everyItem:
			text.WriteString(step)
		case plainName.MatchString(step):
			text.WriteString("." + step)
		default:
			fmt.Fprintf(&text, "[%q]", step)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// table has the lifecycles of one channel. Its answer is "" for the project's own.
type table struct {
	answer  string
	entries map[versionID]*lifecycle
}

// correct applies corrections. One that matches nothing in the project's own table is a mistake.
func (t table) correct(corrections []correction) error {
	for i, c := range corrections {
		matched := false
		for id, l := range t.entries {
			if c.matches(id) {
				matched = true
				l.introduced = cmp.Or(c.Introduced, l.introduced)
				// What the tags had under this name before then was another thing, whose fields do not count.
				maps.DeleteFunc(l.removedFields, func(_, release string) bool { return release == c.Introduced })
				l.deprecated = cmp.Or(c.Deprecated, l.deprecated)
				l.removed = cmp.Or(c.Removed, l.removed)
			}
		}
		if !matched && t.answer == "" {
			return fmt.Errorf("corrections[%d] matches no version that a release serves", i)
		}
	}
	return nil
}

// keepDifferencesFrom leaves only the entries that must replace those of the project's own table.
func (t table) keepDifferencesFrom(own table) {
	for id, l := range own.entries {
		switch {
		case t.entries[id] == nil:
			t.entries[id] = &lifecycle{neverServed: true}
		case reflect.DeepEqual(t.entries[id], l):
			delete(t.entries, id)
		}
	}
}
