package runner_test

import (
	"strings"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// shouting is a new converter, and this file is all that it takes: v2 has its text in capitals.
type shouting struct{ converter.Plain }

func (shouting) Versions() []string      { return []string{"v1", "v2"} }
func (shouting) Fields() []jsontree.Path { return []jsontree.Path{jsontree.Keys("text")} }

func (shouting) Convert(obj *jsontree.Value, request converter.Request) (*jsontree.Value, error) {
	respell := strings.ToLower
	if request.To.Name == "v2" {
		respell = strings.ToUpper
	}
	return obj.Update(jsontree.Keys("text"), func(text *jsontree.Value) *jsontree.Value { return jsontree.NewString(respell(text.Text())) }), nil
}
