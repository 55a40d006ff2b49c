package template

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/crdshift/crdshift/internal/text/manifest"
)

// typeLine is an apiVersion or a kind at the margin.
type typeLine struct {
	// value is masked, and offset is where it starts in the masked text.
	value  string
	offset int
	in     *branch
}

// typeLines are those of a whole template, in order and by each block that they are in.
type typeLines struct {
	apiVersions, kinds           []typeLine
	blockAPIVersions, blockKinds map[int][]typeLine
}

var typeField = regexp.MustCompile(`^(apiVersion|kind):[ \t]*["']?([^#"'\r\n]*)`)

func (t *Template) findTypeLines(lines []string) typeLines {
	found := typeLines{blockAPIVersions: map[int][]typeLine{}, blockKinds: map[int][]typeLine{}}
	for i, line := range lines {
		match := typeField.FindStringSubmatchIndex(line)
		if match == nil {
			continue
		}
		next := typeLine{strings.TrimSpace(line[match[4]:match[5]]), t.starts[i] + match[4], t.branches[i]}
		all, byBlock := &found.apiVersions, found.blockAPIVersions
		if strings.HasPrefix(line, "kind") {
			all, byBlock = &found.kinds, found.blockKinds
		}
		*all = append(*all, next)
		for b := next.in; b != nil; b = b.parent {
			byBlock[b.block] = append(byBlock[b.block], next)
		}
	}
	return found
}

func within(lines []typeLine, doc *manifest.Document) []typeLine {
	from := func(offset int) int {
		return sort.Search(len(lines), func(i int) bool { return lines[i].offset >= offset })
	}
	return lines[from(doc.Offset):from(doc.Offset+len(doc.Text))]
}

// Word is an apiVersion or a kind as the template has it, and its offset there.
type Word struct {
	Text      string
	Offset    int
	HasAction bool
}

// Choice is how a template decides the apiVersion of one of its documents.
type Choice struct {
	// APIVersions and Kinds have one for each branch that writes one.
	APIVersions, Kinds []Word
	// HasAlternative says that another branch writes the same kind in another version.
	HasAlternative bool
	// AsksCluster says that a condition around the document is about the cluster's release or its APIs.
	AsksCluster bool
	// Guards has the offset of each .Capabilities.APIVersions.Has argument that must be served for the document to be written.
	Guards []int
	// Reach has the offsets that a render must get to, to show what the template chooses.
	Reach []int
}

// ChoiceOf returns how a document of the masked text gets its apiVersion, or nil if that is written plainly and is always the same.
// asksCluster says whether some actions depend on the cluster.
func (t *Template) ChoiceOf(doc *manifest.Document, asksCluster func(actions string) bool) *Choice {
	versions, kinds := within(t.types.apiVersions, doc), within(t.types.kinds, doc)
	if len(versions) == 0 {
		return nil
	}
	versions = withoutShadowed(versions)
	c := &Choice{APIVersions: t.words(versions), Kinds: t.words(kinds)}
	for _, kind := range c.Kinds {
		c.Reach = append(c.Reach, kind.Offset)
	}
	var byValues []int // the apiVersions that any cluster may get
	for i, version := range versions {
		isForSomeClusters := false
		for b := version.in; b != nil; b = b.parent {
			isForSomeClusters = isForSomeClusters || (!b.defines && asksCluster(b.conditions))
			if t.hasAlternative(b, version, kinds) {
				c.HasAlternative = true
				c.Reach = []int{b.opener}
			}
		}
		if c.AsksCluster = c.AsksCluster || isForSomeClusters; !isForSomeClusters {
			byValues = append(byValues, c.APIVersions[i].Offset)
		}
	}
	if c.HasAlternative || len(versions) > len(kinds) {
		c.Reach = append(c.Reach, byValues...)
	}
	isOptional := slices.ContainsFunc(kinds, func(kind typeLine) bool {
		return !(choice{branches: map[int]int{}, rest: noBranch}).with(kind.in).takes(versions[0].in)
	})
	isPlain := len(versions) == 1 && !c.APIVersions[0].HasAction && !isOptional
	if isPlain && !c.HasAlternative {
		c.Guards = guards(versions[0])
	}
	if isPlain && !c.HasAlternative && !c.AsksCluster {
		return nil
	}
	return c
}

// withoutShadowed keeps only the last of several lines in one branch, as a parser does.
func withoutShadowed(lines []typeLine) (kept []typeLine) {
	for i, line := range lines {
		if i+1 == len(lines) || lines[i+1].in != line.in {
			kept = append(kept, line)
		}
	}
	return kept
}

func (t *Template) words(lines []typeLine) (words []Word) {
	for _, line := range lines {
		words = append(words, Word{t.Restore(line.value), t.Offset(line.offset), t.In(line.value)})
	}
	return words
}

// hasAlternative reports whether another way through a branch's block writes one of some kinds in another version.
func (t *Template) hasAlternative(b *branch, version typeLine, kinds []typeLine) bool {
	otherVersion := func(other typeLine) bool { return other.in.isBeside(b) && other.value != version.value }
	sameKind := func(other typeLine) bool {
		isOwn := func(kind typeLine) bool { return kind.value == other.value && !kind.in.isBeside(b) }
		return other.in.isBeside(b) && slices.ContainsFunc(kinds, isOwn)
	}
	return b.hasElse && slices.ContainsFunc(t.types.blockAPIVersions[b.block], otherVersion) && slices.ContainsFunc(t.types.blockKinds[b.block], sameKind)
}

var (
	hasAPI   = regexp.MustCompile(`APIVersions\.Has\s+"([^"]*)"`)
	negation = regexp.MustCompile(`\bnot\b`)
)

// guards finds the conditions that ask whether the cluster serves a document's own apiVersion.
func guards(version typeLine) (offsets []int) {
	for b := version.in; b != nil; b = b.parent {
		for _, match := range hasAPI.FindAllStringSubmatchIndex(b.conditions, -1) {
			before := b.conditions[:match[0]]
			isNegated := negation.MatchString(before[strings.LastIndexByte(before, ')')+1:])
			if b.index == 0 && !isNegated && strings.HasPrefix(b.conditions[match[2]:match[3]]+"/", version.value+"/") {
				offsets = append(offsets, b.opener+match[2])
			}
		}
	}
	return offsets
}

// AsksFor reports whether some actions test if the cluster serves an apiVersion, or a kind in it.
func AsksFor(actions, apiVersion string) bool {
	return slices.ContainsFunc(hasAPI.FindAllStringSubmatch(actions, -1), func(match []string) bool { return strings.HasPrefix(match[1]+"/", apiVersion+"/") })
}

// Requirement is an API without which a template calls fail. Its Kind may be "".
type Requirement struct {
	APIVersion, Kind string
	Offset           int
}

var failure = regexp.MustCompile(`^\{\{-?\s*fail\s`)

// Requirements lists those that have no alternative: the branch with the fail asks for only one API.
func (t *Template) Requirements() (found []Requirement) {
	for _, a := range t.actions {
		b := a.before
		if a.alone || b == nil || !failure.MatchString(a.text) {
			continue
		}
		matches := hasAPI.FindAllStringSubmatch(b.conditions, -1)
		if failsWithout := negation.MatchString(b.conditions) == (b.index == 0); !failsWithout || len(matches) != 1 {
			continue
		}
		r := Requirement{APIVersion: matches[0][1], Offset: b.opener}
		if parts := strings.Split(r.APIVersion, "/"); len(parts) == 3 {
			r.APIVersion, r.Kind = parts[0]+"/"+parts[1], parts[2]
		}
		found = append(found, r)
	}
	return found
}

// isBeside reports whether a branch is, or is inside, another way through the block of other.
func (b *branch) isBeside(other *branch) bool {
	for ; b != nil; b = b.parent {
		if b.block == other.block {
			return b.index != other.index
		}
	}
	return false
}

// Conditions lists the actions that open a branch. An else has the text of those before it too. Each offset is just inside its branch.
func (t *Template) Conditions() (conditions []Word) {
	for _, a := range t.actions {
		opensBranch := !a.alone && !a.defines && a.after != a.before && a.after.nesting() >= a.before.nesting()
		if opensBranch {
			conditions = append(conditions, Word{Text: a.after.conditions, Offset: a.offset + len(a.text), HasAction: true})
		}
	}
	return conditions
}

var aboutCluster = regexp.MustCompile(`(?i)Capabilities|kube_?(target)?_?version`)

// AsksCluster reports whether some text, by its words alone, depends on the cluster's release or its APIs.
func AsksCluster(text string) bool { return aboutCluster.MatchString(text) }
