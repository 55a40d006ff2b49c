package reference

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// groupAfter is the rest of kubectl's RESOURCE.VERSION.GROUP.
	groupAfter = regexp.MustCompile(`^\.([a-z0-9.-]*[a-z0-9])`)
	// kindAfterSlash is the rest of Kyverno's VERSION/Kind.
	kindAfterSlash = regexp.MustCompile(`^/([A-Z]\w+)`)
	// groupField has the values of a field such as group or apiGroups, on its own line or in the list below it.
	groupField   = regexp.MustCompile(`(?i)groups?\\?["']?\s*[:=](.*(?:\n\s*- *["']?[\w.-]*["']?\s*?(?m:$))*)`)
	versionField = regexp.MustCompile(`(?i)versions?\\?["']?\s*[:=][\s\[\]{}"',\w\\-]*$`)
	groupName    = regexp.MustCompile(`[a-z0-9.-]+`)
	// groupBefore is a group whose version is the next argument, or is written by an action.
	groupBefore = regexp.MustCompile(`([a-z0-9.-]+)(?:["'],\s*["']|/\$?\{[^}\n]*)$`)
	schemaURL   = regexp.MustCompile(`\$schema[=:] ?\S*/([a-z0-9.-]+)/[a-z]+_$`)
)

// bareMentions finds the old versions that do not follow their group and a slash.
func (ms *Moves) bareMentions(text string, isKnown func(offset int) bool) (found []Mention) {
	for _, version := range ms.versions {
		for end := len(text); ; {
			at := indexWord(text[:end], version)
			if at < 0 {
				break
			}
			if end = at; isKnown(at) {
				continue
			}
			if m, ok := ms.bareMention(text, at, version); ok {
				found = append(found, m)
			}
		}
	}
	return found
}

func (ms *Moves) bareMention(text string, at int, version string) (Mention, bool) {
	const reach = 200
	before := text[max(at-reach, 0):at]
	after := text[at+len(version) : min(at+reach, len(text))]
	if strings.HasSuffix(before, "/") {
		return Mention{}, false
	}
	if match := kindAfterSlash.FindStringSubmatch(after); match != nil {
		i := slices.IndexFunc(ms.all, func(m *Move) bool { return m.Old().Version == version && m.Kind.Kind == match[1] })
		if i < 0 || ms.all[i].Possible() && hasAlternative(text, at, version, ms.all[i].New().Version) {
			return Mention{}, false
		}
		return Mention{Offset: at, APIVersion: ms.all[i].Old().GroupVersion().String(), Move: ms.all[i], IsTyped: true}, true
	}
	for _, group := range groupsBeside(before, after, linesAround(text, at, 4)) {
		apiVersion := group + "/" + version
		moves := ms.byAPIVersion[apiVersion]
		if moves == nil {
			continue
		}
		kind := ms.kindBeside(apiVersion, text, at, at+len(version))
		m := Mention{Offset: at, APIVersion: apiVersion, Move: ms.From(apiVersion, kind)}
		m.IsTyped = m.Move != nil
		if m.Move == nil && ms.kept[apiVersion] || moves[0].Possible() && hasAlternative(text, at, version, moves[0].New().Version) {
			continue
		}
		return m, true
	}
	return Mention{}, false
}

// groupsBeside lists the groups that a version may belong to, given the text on each side of it and the lines round it.
func groupsBeside(before, after, lines string) (groups []string) {
	if match := groupAfter.FindStringSubmatch(after); match != nil && strings.HasSuffix(before, ".") {
		return match[1:]
	}
	if match := schemaURL.FindStringSubmatch(before); match != nil {
		return match[1:]
	}
	if match := groupBefore.FindStringSubmatch(before); match != nil {
		groups = match[1:]
	}
	if versionField.MatchString(before) {
		for _, match := range groupField.FindAllStringSubmatch(lines, -1) {
			groups = append(groups, groupName.FindAllString(match[1], -1)...)
		}
	}
	return groups
}
