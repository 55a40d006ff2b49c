package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// number is a release's major, minor and patch numbers.
type number [3]int

// parseNumber reads X.Y or X.Y.Z.
func parseNumber(text string) (n number, err error) {
	parts := strings.Split(text, ".")
	if len(parts) < 2 || len(parts) > len(n) {
		return n, fmt.Errorf("%q is not a release like 1.4 or 1.4.2", text)
	}
	for i, part := range parts {
		if n[i], err = strconv.Atoi(part); err != nil {
			return n, fmt.Errorf("the release %q: %w", text, err)
		}
	}
	return n, nil
}

func (n number) compare(other number) int { return slices.Compare(n[:], other[:]) }

func (n number) minor() string { return fmt.Sprintf("%d.%d", n[0], n[1]) }

// tag is a release of a repository.
type tag struct {
	name   string
	number number
	// isPatch is false for the first tag of each minor release, which is nearly always X.Y.0.
	isPatch bool
}

// release is the tag's name in a pack: 1.4 for the first tag of that minor release, and else 1.4.2.
func (t tag) release() string {
	if t.isPatch {
		return fmt.Sprintf("%s.%d", t.number.minor(), t.number[2])
	}
	return t.number.minor()
}

// releaseTags picks the names that match a pattern, whose last group is X.Y.Z, and sorts them oldest first.
func releaseTags(names []string, pattern *regexp.Regexp) ([]tag, error) {
	var tags []tag
	for _, name := range names {
		match := pattern.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		n, err := parseNumber(match[len(match)-1])
		if err != nil {
			return nil, err
		}
		tags = append(tags, tag{name: name, number: n})
	}
	slices.SortStableFunc(tags, func(a, b tag) int { return a.number.compare(b.number) })
	// Some projects tag a release both with and without a v.
	tags = slices.CompactFunc(tags, func(a, b tag) bool { return a.number == b.number })
	for i := 1; i < len(tags); i++ {
		tags[i].isPatch = tags[i].number.minor() == tags[i-1].number.minor()
	}
	return tags, nil
}
