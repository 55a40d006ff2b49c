package rules

import (
	"bytes"
	"slices"
	"strings"
)

// Groups lists the API groups that a file has rules or lifecycles for, and may list others. It only scans the
// lines, which is far faster than parsing them, so it needs each document's group on a line of its own.
func (s Source) Groups() (groups []string) {
	add := func(group []byte) {
		if name := strings.Trim(string(group), `"'`); !slices.Contains(groups, name) {
			groups = append(groups, name)
		}
	}
	for line := range bytes.Lines(s.Data) {
		if rest, isGroup := bytes.CutPrefix(line, []byte("group: ")); isGroup {
			group, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte(" "))
			add(group)
			continue
		}
		// A version in a former group is a key like extensions/v1beta1.
		for {
			before, after, found := bytes.Cut(line, []byte("/v"))
			if !found {
				break
			}
			if bytes.HasPrefix(bytes.TrimLeft(after, `0123456789alphbet"'`), []byte(":")) {
				add(before[bytes.LastIndexAny(before, " {,")+1:])
			}
			line = after
		}
	}
	return groups
}
