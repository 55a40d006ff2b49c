package kustomize

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/ignore"
	"github.com/crdshift/crdshift/migrate/internal/input"
)

// Documents is [manifest.Split], but also knows a JSON array, as a JSON patch is, for JSON.
func Documents(text string) []*manifest.Document {
	docs := manifest.Split(text)
	if len(docs) == 1 && strings.HasPrefix(strings.TrimSpace(docs[0].Text), "[") && json.Valid([]byte(docs[0].Text)) {
		docs[0].JSON = true
	}
	return docs
}

// node is a value in a document, which may be inside a string of its file.
type node struct {
	file string
	// text is the document's. The parsed document is not kept, since that is many times larger.
	text  string
	path  jsontree.Path
	value *jsontree.Value
}

func (n node) child(steps ...jsontree.Step) node {
	n.path = n.path.Child(steps...)
	n.value = n.value.At(steps)
	return n
}

func (n node) field(name string) node { return n.child(jsontree.Key(name)) }

func (n node) items() (items []node) {
	for i := range n.value.Items() {
		items = append(items, n.child(jsontree.Index(i)))
	}
	return items
}

// texts returns the strings of some lists.
func (n node) texts(lists ...string) (texts []string) {
	for _, list := range lists {
		for _, item := range n.value.Get(list).Items() {
			texts = append(texts, item.Text())
		}
	}
	return texts
}

// isIgnored reports whether a comment keeps the line of one of the value's fields as it is.
func (n node) isIgnored(field string) bool {
	if !ignore.In(n.text) {
		return false
	}
	return ignore.Document(n.text) || ignore.Line(n.text, Documents(n.text)[0].Locate(n.path.Child(jsontree.Key(field))))
}

// nodesIn returns the documents of a text that parse, and whether all of them do.
func nodesIn(file, text string) (nodes []node, parses bool) {
	parses = true
	for _, doc := range Documents(text) {
		if n := nodeOf(file, doc); n.value != nil {
			nodes = append(nodes, n)
		} else {
			parses = false
		}
	}
	return nodes, parses
}

// nodeOf has no value if the document does not parse.
func nodeOf(file string, doc *manifest.Document) node {
	value, fault := doc.Value()
	if fault != nil {
		return node{}
	}
	if root, fault := doc.Root(); fault == nil {
		value = root.Order(value)
	}
	return node{file: file, text: doc.Text, value: value}
}

func (r *reader) text(path string) (string, error) {
	if text, isEdited := r.edited[path]; isEdited {
		return text, nil
	}
	return input.Other(path).Text()
}

// nodesOf reads a file of a source's settings.
func (r *reader) nodesOf(s *source, path string) []node {
	if !input.IsFile(path) {
		return nil
	}
	s.settings = append(s.settings, path)
	text, err := r.text(path)
	nodes, parses := nodesIn(path, text)
	if err != nil || !parses {
		s.unreadable = path
	}
	return nodes
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
