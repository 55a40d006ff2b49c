package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// File is what some rules files hold, in their order.
type File struct {
	Packs      []Pack
	Sets       []*Set
	Lifecycles []KindLifecycle
}

// Source is one rules file.
type Source struct {
	Name string
	Data []byte
}

// Option changes how a file is read.
type Option int

// LazyCEL compiles each expression when it first runs, so that a mistake in one shows
// only as a remark. It is for files that a test reads without it.
const LazyCEL Option = 1

// Parse is [ParseFile] for those who want only the kinds that have rules.
func Parse(name string, data []byte) ([]*Set, error) {
	file, err := ParseFile(name, data)
	return slices.DeleteFunc(file.Sets, func(s *Set) bool { return s.Hub == "" }), err
}

// ParseFile is [ParseFiles] for one file.
func ParseFile(name string, data []byte, options ...Option) (File, error) {
	return ParseFiles([]Source{{name, data}}, options...)
}

// ParseFiles reads rules files that share their fragments. It passes over manifests, so
// that rules can lie beside their CRDs. Each line of its error starts with a place in a file.
func ParseFiles(sources []Source, options ...Option) (File, error) {
	p := &parser{options: options, environments: newEnvironments(), fragments: map[string]*document{}}
	var documents []*document
	for _, source := range sources {
		documents = append(documents, p.split(source)...)
	}
	for _, p.document = range documents {
		p.declareFragments()
	}
	for _, p.document = range documents {
		p.read()
	}
	for _, pack := range p.file.Packs {
		for i, set := range p.file.Sets {
			if set.Pack == pack.Name {
				p.faults = append(p.faults, pack.Check(set))
				p.file.Sets[i] = set.choose(choices{pack: &pack})
			}
		}
	}
	return p.file, errors.Join(p.faults...)
}

// document is one YAML document of a rules file.
type document struct {
	name   string
	lines  manifest.Lines
	doc    *manifest.Document
	root   *jsontree.Value
	format format
}

// parser notes every fault and goes on.
type parser struct {
	// The document being read, which is a fragment's while that is being used.
	*document
	options      []Option
	environments environments
	fragments    map[string]*document
	file         File
	faults       []error

	// The state of the kind being read.
	packName           string
	readsPreconditions bool
	// rulesRead counts the entries of one list of rules, with what its aliases, ins and fragments multiply them to.
	rulesRead int
}

// split returns the documents of a file that are rules in a known format.
func (p *parser) split(source Source) (documents []*document) {
	text, lost, err := manifest.Decode(source.Data)
	if err != nil {
		p.faults = append(p.faults, fmt.Errorf("%s: %w", source.Name, err))
		return nil
	}
	lines := manifest.NewLines(text)
	for _, doc := range manifest.Split(text) {
		value, fault := doc.Value()
		number, _ := value.Get("format").Int()
		p.document = &document{name: source.Name, lines: lines, doc: doc, root: value, format: format(number)}
		switch {
		case fault != nil:
			p.failAt(doc.Offset+fault.Offset, strings.TrimSuffix(fault.Message+"; "+fault.Hint, "; "))
		case value.Kind() == jsontree.Null || value.Get("apiVersion") != nil:
		case p.format > format3:
			p.fail(jsontree.Keys("format"), "format is not 1, 2 or 3; it needs a later crdshift")
		case p.format < format1:
			p.fail(jsontree.Keys("format"), "format is not 1, 2 or 3; start a rules file with format: 3")
		default:
			documents = append(documents, p.document)
		}
	}
	if lost >= 0 && len(documents) > 0 {
		p.failAt(lost, "this character is not valid UTF-8; save the file as UTF-8")
	}
	return documents
}

func (p *parser) read() {
	for _, key := range p.doc.Shadowed() {
		p.fail(key.Path, "%s is written twice; remove one", key.Path)
	}
	if at := p.doc.Ignored(); at >= 0 {
		p.failAt(p.doc.Offset+at, "the document has ended before this; check its indentation, or put --- before it")
	}
	switch has := func(key string) bool { return p.root.Get(key) != nil }; {
	case has("hub"):
		p.kinds()
	case has("releases"):
		if p.needs(format2, jsontree.Keys("releases"), "a pack") {
			p.file.Packs = append(p.file.Packs, p.pack())
		}
	case has("lifecycles"):
		p.lifecycles()
	case has("fragments") && !has("group"):
		p.only(nil, "format", "pack", "fragments", "definitions", "takesPlaceholders")
	default:
		p.kinds()
	}
}

// kinds reads a document that has the rules of one kind, or of several.
func (p *parser) kinds() {
	p.only(nil, "format", "group", "kind", "hub", "versions", "kinds", "pack", "lifecycle", "removal", "definitions", "preconditions", "fragments", "takesPlaceholders")
	p.packName = p.optionalText(nil, "pack")
	s := Set{Pack: p.packName, Place: p.place(jsontree.Keys("kind")), format: p.format}
	s.Group = p.group()
	// A pack's lifecycle may supply the versions of a kind that has no rules.
	mayOmitRules := p.format >= format3 && s.Pack != ""
	if !mayOmitRules || p.root.Get("hub") != nil || p.root.Get("versions") != nil {
		s.Hub = p.text(nil, "hub")
		s.Versions = p.versions(s.Hub)
	}
	p.lifecycle(&s)
	p.preconditions(&s)
	var kinds []string
	switch {
	case p.root.Get("kinds") == nil:
		kinds = []string{p.text(nil, "kind")}
	case p.root.Get("kind") != nil:
		p.fail(jsontree.Keys("kinds"), "give kind or kinds, not both")
	default:
		kinds = p.distinctTexts(jsontree.Keys("kinds"))
		s.Place = p.place(jsontree.Keys("kinds"))
	}
	for _, s.Kind = range kinds {
		p.file.Sets = append(p.file.Sets, s.choose(choices{}))
	}
}

// group is "" for the core group.
func (p *parser) group() string {
	if p.format > format1 && jsontree.Equal(p.root.Get("group"), jsontree.NewString("")) {
		return ""
	}
	return p.text(nil, "group")
}

func (p *parser) versions(hub string) map[string]*Version {
	versions := map[string]*Version{hub: {Place: p.place(jsontree.Keys("hub"))}}
	if p.root.Get("versions").Kind() != jsontree.Object {
		p.fail(jsontree.Keys("versions"), "versions must map each version but the hub to its list of rules")
	}
	for _, m := range p.root.Get("versions").Members() {
		at := jsontree.Keys("versions", m.Name)
		group, name, qualified := strings.Cut(m.Name, "/")
		isMalformed := group == "" || name == "" || strings.Contains(name, "/")
		switch {
		case m.Name == hub:
			p.fail(at, "%s is the hub, so it has no rules; remove it here", m.Name)
		case m.Value.Kind() != jsontree.Array && m.Value.Kind() != jsontree.Null: // a list whose rules are all commented out is null
			p.fail(at, "%s must have a list of rules, or [] for none", m.Name)
		case !qualified || !p.needs(format2, at, "a version in another group"):
		case isMalformed || group == p.root.Get("group").Text():
			p.fail(at, "write a version as VERSION or, only if it is in another group, as GROUP/VERSION")
		}
		versions[m.Name] = &Version{Place: p.place(at)}
		versions[m.Name].written = p.wholeList(at, scope{version: versions[m.Name]})
	}
	return versions
}

func (p *parser) placeAt(offset int) Place {
	line, column := p.lines.Position(offset)
	return Place{p.name, line, column, p.lines.Line(line)}
}

func (p *parser) place(at jsontree.Path) Place { return p.placeAt(p.doc.Offset + p.doc.Locate(at)) }

func (p *parser) fail(at jsontree.Path, message string, args ...any) {
	p.failAt(p.doc.Offset+p.doc.Locate(at), fmt.Sprintf(message, args...))
}

// failAt notes a fault once, however many aliases lead to it.
func (p *parser) failAt(offset int, message string) {
	fault := fmt.Errorf("%s: %s", p.placeAt(offset), message)
	if !slices.ContainsFunc(p.faults, func(other error) bool { return other != nil && other.Error() == fault.Error() }) {
		p.faults = append(p.faults, fault)
	}
}

// needs reports whether the document has at least a format.
func (p *parser) needs(least format, at jsontree.Path, what string) bool {
	if p.format < least {
		p.fail(at, "%s needs format %d; write format: %d", what, least, least)
	}
	return p.format >= least
}

// introducedIn returns the first format that has a key, wherever that stands.
func introducedIn(key string) format {
	switch key {
	case "kinds", "pack", "lifecycle", "removal", "definitions", "when":
		return format2
	case "questions", "guide", "preconditions", "fragments", "lifecycles", "since", "before", "stillValid", "quiet", "code", "stored", "served", "backported", "removedFields", "takesPlaceholders":
		return format3
	}
	return format1
}

// only rejects any other key of the map at a path, and any that the document's format lacks.
func (p *parser) only(at jsontree.Path, keys ...string) {
	for _, m := range p.root.At(at).Members() {
		if key := at.Child(jsontree.Key(m.Name)); slices.Contains(keys, m.Name) {
			p.needs(introducedIn(m.Name), key, m.Name)
		} else {
			usable := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return introducedIn(key) > p.format })
			p.fail(key, "unknown key %q; the keys here are %s", m.Name, strings.Join(usable, ", "))
		}
	}
}

// members returns the entries of the map at a path, which may be absent.
func (p *parser) members(at jsontree.Path, what string) []jsontree.Member {
	v := p.root.At(at)
	if v != nil && v.Kind() != jsontree.Object {
		p.fail(at, "%s must map %s", at.Last().Name, what)
	}
	return v.Members()
}

// flag reads an optional true or false.
func (p *parser) flag(at jsontree.Path, key string) bool {
	v := p.root.At(at).Get(key)
	if v != nil && v.Kind() != jsontree.Bool {
		p.fail(at.Child(jsontree.Key(key)), "%s must be true or false", key)
	}
	return v.IsTrue()
}

func (p *parser) text(at jsontree.Path, key string) string {
	return p.textAt(at.Child(jsontree.Key(key)), key)
}

func (p *parser) textAt(at jsontree.Path, what string) string {
	switch v := p.root.At(at); {
	case v == nil:
		p.fail(at, "%s is missing", what)
	case v.Text() == "":
		p.fail(at, "%s is %s, and must be text; put it in quotes", what, v.Brief())
	}
	return p.root.At(at).Text()
}

func (p *parser) optionalText(at jsontree.Path, key string) string {
	if p.root.At(at).Get(key) == nil {
		return ""
	}
	return p.text(at, key)
}

func (p *parser) distinctTexts(list jsontree.Path) (texts []string) {
	key := list.Last().Name
	if len(p.root.At(list).Items()) == 0 {
		p.fail(list, "%s must be a list, and not empty", key)
	}
	for i := range p.root.At(list).Items() {
		at := list.Child(jsontree.Index(i))
		text := p.textAt(at, "an item of "+key)
		if text != "" && slices.Contains(texts, text) {
			p.fail(at, "%s has %q twice; remove one", key, text)
		}
		texts = append(texts, text)
	}
	return texts
}

func (p *parser) manualStep(at jsontree.Path) ManualStep {
	return ManualStep{Message: p.text(at, "message"), Hint: p.optionalText(at, "hint")}
}
