package rules_test

import (
	"testing"

	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestSchemaFunctionsAgreeWithTheAPIServer(t *testing.T) {
	for _, c := range []struct{ function, schema, want string }{
		{"preserveUnknownFields", `{type: object, additionalProperties: true}`, `{type: object, x-kubernetes-preserve-unknown-fields: true}`},
		{"preserveUnknownFields", `{type: object, additionalProperties: false}`, `{type: object, additionalProperties: false}`},
		{"isStructural", `{type: object, properties: {p: {type: boolean}, q: {x-kubernetes-int-or-string: true}}}`, `true`},
		{"isStructural", `{type: object, properties: {p: {type: array, items: {type: bool}}}}`, `false`},
	} {
		set := must.Get(rules.Parse("r", file2(`{set: a, expression: `+c.function+`(self), replaces: a}`)))[0]
		if got := set.Convert(parse("a: "+c.schema), "v1", "v2"); !jsontree.Equal(got, parse("a: "+c.want)) {
			t.Errorf("%s(%s) gives %s, want %s", c.function, c.schema, got.Get("a"), c.want)
		}
	}
}
