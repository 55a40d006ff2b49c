// Package files converts and checks the manifests in files and folders.
//
// It reads them as kubectl does, and converts by editing their text, so that comments, order and quoting stay.
// A file is converted whole or not at all. Templates, patches and references follow their objects.
//
// [Set.Status], [Set.Check] and [Set.Convert] are views of one plan, so they agree. A plan's edits are
// verified by kustomize and Helm, in worker processes that are new copies of the running program.
package files

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/migrate/internal/input"
)

// Input names what to read.
type Input struct {
	// Paths are files, folders, packaged charts, or - for Stdin. Folders are searched to any depth, but not through links to folders.
	Paths []string
	// Exclude has globs, in which ** spans folders. One that matches a path, or any trailing part of it, skips that file or folder.
	Exclude []string
	Stdin   io.Reader
	// Progress, if set, is told how many files or roots of a stage, such as "reading", are done. It is called on one goroutine.
	Progress func(stage string, done, total int)
}

// Set is the files of an [Input], each once. It holds their names, and reads
// them anew for each call. Files are reported in the order in which they were found.
type Set struct {
	inputs   *input.Set
	progress func(stage string, done, total int)
}

// Find lists the input's files. One that cannot be read becomes a finding
// later; Find fails only if a glob is malformed or none of the paths exists.
func Find(in Input) (*Set, error) {
	inputs, err := input.List(in.Paths, in.Exclude, in.Stdin)
	if err != nil {
		return nil, err
	}
	return &Set{inputs, in.Progress}, nil
}

// Each calls use with the name and the text of each YAML or JSON file, until it fails or one cannot be read.
func (s *Set) Each(use func(name string, data []byte) error) error {
	for _, f := range s.inputs.Files {
		if !f.MayBeYAML() && !f.Named {
			continue
		}
		text, err := f.Text()
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, input.Cause(err))
		}
		if err := use(f.Name, []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// Mentions returns those of some short words that occur in a text file of the set, in their order.
func (s *Set) Mentions(words []string) []string {
	// API groups have few endings, such as .io, so a text is searched only once for each of those.
	byEnding := map[string][]string{}
	for _, word := range words {
		ending := word[max(strings.LastIndexByte(word, '.'), 0):]
		byEnding[ending] = append(byEnding[ending], word)
	}
	found := map[string]bool{"": true}
	for _, f := range s.inputs.Files {
		for window := range f.Windows() {
			if !f.MayBeYAML() && bytes.IndexByte(window, 0) >= 0 {
				break
			}
			text := string(window)
			for ending, missing := range byEnding {
				byEnding[ending] = markFound(text, ending, missing, found)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !found[word] })
}

// markFound looks for some words that have one ending, and returns those that are not in the text.
func markFound(text, ending string, words []string, found map[string]bool) (missing []string) {
	for end := 0; ending != "" && len(words) > 0; {
		i := strings.Index(text[end:], ending)
		if i < 0 {
			break
		}
		end += i + len(ending)
		words = slices.DeleteFunc(words, func(word string) bool {
			isHere := strings.HasSuffix(text[:end], word)
			if isHere {
				found[word] = true
			}
			return isHere
		})
	}
	return words
}
