package template_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/aimed"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

func TestMaskLeavesYAMLWithItsGaps(t *testing.T) {
	for _, c := range []struct {
		name, text string
		gaps       []string
	}{
		{"values", "a: {{ .A }}\nb: x-{{ .B | quote }}\nc: [${C:=1}]\nd: 1\n", []string{"a", "b", "c[0]"}},
		{"an action's own braces", "a: {{ \"}}\" }}\nb: {{ `{{ x }}` }}\n", []string{"a", "b"}},
		{"branches write nothing", "{{- if .A }}\r\na: 1\r\n{{- else }}\r\nb: 1\r\n{{- end }}\r\n", nil},
		{"lines go where their indentation says", "a:\n  b:\n    c: 1\n  {{- toYaml .A | nindent 2 }}\n", []string{"a"}},
		{"a key", "a:\n  {{ .Key }}: 1\n", []string{"a"}},
		{"a comment over lines", "{{/* one\ntwo: [ */}}\na: 1\n", nil},
		{"Jinja", "{# c #}\n{% for x in y %}\na: {{ x }}\n{% endfor %}\n", []string{"a"}},
		{"Terraform", "a:\n%{ for x in y ~}\n- ${x}\n%{ endfor ~}\n", []string{"a[0]"}},
		{"text that looks like a mask", "action0x: {{ .A }}", []string{"action0x"}},
	} {
		masked := template.Mask(c.text)
		if back := masked.Unmask(masked.Text); back != c.text {
			t.Errorf("%s: unmasked, it is %q", c.name, back)
		}
		aimed.Value(t, masked.Text)
		var gaps []string
		for _, gap := range masked.Gaps(&manifest.Document{Text: masked.Text}) {
			gaps = append(gaps, gap.Path.String())
		}
		if !slices.Equal(gaps, c.gaps) {
			t.Errorf("%s: the gaps are %q, want %q", c.name, gaps, c.gaps)
		}
	}
}

func TestHides(t *testing.T) {
	field := jsontree.Keys("spec", "a")
	for _, c := range []struct {
		text       string
		dependency converter.Dependency
		want       bool
	}{
		{"spec:\n  a: {{ .X }}", converter.Dependency{Action: converter.Rewrites}, true},
		{"spec:\n  b: {{ .X }}", converter.Dependency{Action: converter.Rewrites}, false},
		{"spec:\n  a: {{ .X }}", converter.Dependency{Action: converter.Moves}, false},
		{"spec: {{ .X }}", converter.Dependency{Action: converter.Moves}, true},
		{"spec:\n  b: 1\n  {{- .X | nindent 2 }}", converter.Dependency{Action: converter.Defaults}, true},
		{"spec:\n  a: 1\n  {{- .X | nindent 2 }}", converter.Dependency{Action: converter.Defaults}, false},
		{"spec:\n  a: {{ .X }}", converter.Dependency{Action: converter.Rejects}, true},
		{"spec:\n  a: {{ .X }}", converter.Dependency{Action: converter.Rejects, Conditional: true, OwnReads: []jsontree.Path{field}, Limit: "short"}, false},
		{"spec:\n  a:\n    type: {{ .X }}", converter.Dependency{Action: converter.Rejects, Conditional: true, OwnReads: []jsontree.Path{field.Child(jsontree.Key("type"))}}, true},
		{"spec:\n  a:\n    user: {{ .X }}", converter.Dependency{Action: converter.Rejects, Conditional: true, OwnReads: []jsontree.Path{field.Child(jsontree.Key("type"))}}, false},
	} {
		c.dependency.Field = field
		masked := template.Mask(c.text)
		obj := aimed.Value(t, masked.Text)
		got := slices.ContainsFunc(masked.Gaps(&manifest.Document{Text: masked.Text}), func(g template.Gap) bool { return g.Hides(obj, c.dependency) })
		if got != c.want {
			t.Errorf("%q hides %+v: %v", c.text, c.dependency, got)
		}
	}
}

func TestChooses(t *testing.T) {
	const old = "apiVersion: batch/v1beta1\nkind: CronJob\n"
	for text, want := range map[string]bool{
		old:                                    false,
		"{{ if .On }}\n" + old + "{{ end }}\n": false,
		"{{ if .New }}\napiVersion: batch/v1\n{{ else }}\napiVersion: batch/v1beta1\n{{ end }}\nkind: CronJob\n": true,
		"{{ if .New }}\napiVersion: batch/v1\nkind: CronJob\n{{ else }}\n---\n" + old + "{{ end }}\n":            true,
		"{{ if .Once }}\napiVersion: batch/v1\nkind: Job\n{{ else }}\n---\n" + old + "{{ end }}\n":               false,
		"{{ if .Capabilities.APIVersions.Has \"batch/v1beta1\" }}\n" + old + "{{ end }}\n":                       true,
		"{{ if .Capabilities.APIVersions.Has \"example.org/v1\" }}\n" + old + "{{ end }}\n":                      true,
		"{{ if semverCompare \"<1.21\" .Capabilities.KubeVersion.Version }}\n" + old + "{{ end }}\n":             true,
	} {
		masked := template.Mask(text)
		for _, doc := range manifest.Split(masked.Text) {
			if strings.Contains(doc.Text, "v1beta1") && (masked.ChoiceOf(doc, template.AsksCluster) != nil) != want {
				t.Errorf("%q chooses: %v", text, !want)
			}
		}
	}
}
