package find

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/ospath"
	"github.com/crdshift/crdshift/migrate/internal/embedded"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// This file is for the patches of a kustomization that a script or a template generates. No build shows them, and they need name no version.

var (
	patchList  = regexp.MustCompile(`\bpatches(Json6902)?["']?:`)
	targetKind = regexp.MustCompile(`\bkind["']?: *["']?(\w+)`)
	pathWord   = regexp.MustCompile(`[\w./-]+`)
)

// MayHoldPatches is a quick test of whether a text lists a patch for a kind that moves. A page of prose only shows examples.
func MayHoldPatches(file *input.File, moves *reference.Moves, text string) bool {
	if file.Role == input.RoleProse || !strings.Contains(text, "patches") || !patchList.MatchString(text) {
		return false
	}
	return slices.ContainsFunc(targetKind.FindAllStringSubmatch(text, -1), func(match []string) bool { return len(moves.OfKind(match[1])) > 0 })
}

// looseItem looks at an item of a list of patches that is in no build, for a field or value that the new version of a kind lacks.
func (w *walk) looseItem(item jsontree.Path, kind string) {
	if len(w.Moves.OfKind(kind)) == 0 {
		return
	}
	path := item.Child(jsontree.Key("patch"))
	texts := []string{w.Template.Restore(w.Root.At(path).Text())}
	subject := "this patch"
	if name := w.Root.At(item).Get("path").Text(); name != "" {
		path, texts, subject = item.Child(jsontree.Key("path")), w.patchTexts(name), "the patch "+name
	}
	for _, m := range w.Moves.OfKind(kind) {
		if !m.Possible() || w.isIgnored(path) {
			continue
		}
		for _, text := range texts {
			// A file that names its old version is a site of its own.
			isConverted := path.Last().Name == "path" && m.MayBeIn(text)
			if problem := oldPart(text, m); problem != "" && !isConverted {
				w.add(path, strandedPatch(m, fmt.Sprintf("%s is in no kustomization that can be built here, so it is not converted, and %s", subject, problem)))
				return
			}
		}
	}
}

func strandedPatch(m *reference.Move, message string) Site {
	site := Site{Role: Stranded, Move: m, Finding: kube.NewFinding(finding.Error, finding.ManualStep, nil, message, "edit it by hand for "+m.New().GroupVersion().String())}
	// The patch names no version that would fail status and check. A site with no move is an error for them too.
	if version := m.Goal.VersionFinding(m.From); version != nil && version.Severity == finding.Error {
		site.Move = nil
	}
	return site
}

// oldPart describes, in a clause, what a patch has that the new version of a move lacks. It returns "" if there is nothing.
func oldPart(text string, m *reference.Move) string {
	if field := goneField(text, m); field != nil {
		return fmt.Sprintf("it refers to %s, which %s does not have", field.Pattern(), m.Goal.Version)
	}
	masked := template.Mask(text)
	for _, doc := range kustomize.Documents(masked.Text) {
		value, _ := doc.Value() // one that does not parse has been searched as text
		// An action may write a value of any type.
		if left := kustomize.Leftover(value, m); left != "" && !masked.In(left) {
			return left
		}
	}
	return ""
}

// patchTexts returns what a patch's file may hold. A template writes its kustomization beside itself, and a script into
// some folder that it names. A script may also write the patch.
func (w *walk) patchTexts(name string) (texts []string) {
	if w.File.Path == "" {
		return nil
	}
	here := filepath.Dir(w.File.Path)
	paths := []string{filepath.Join(here, name)}
	if w.File.Role != input.RoleTemplate && w.File.Role != input.RoleDraft {
		script, _ := w.File.Text() // the scan has read it
		for _, b := range embedded.Blocks(script) {
			if opener, _, _ := strings.Cut(script[b.Opener:], "\n"); strings.Contains(opener, filepath.Base(name)) {
				texts = append(texts, b.Text)
			}
		}
		root := cmp.Or(ospath.GitRoot(here), here)
		for _, word := range pathWord.FindAllString(script, -1) {
			if input.IsKustomization(word) {
				word = filepath.Dir(word)
			}
			paths = append(paths, filepath.Join(here, word, name), filepath.Join(root, word, name))
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if input.IsFile(path) {
			text, _ := input.Other(path).Text() // the scan reports what cannot be read
			texts = append(texts, text)
		}
	}
	return texts
}
