package kube

import (
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// MapObjects returns a document with f applied to it or, if it is a List, to each of its items.
func MapObjects(at jsontree.Path, v *jsontree.Value, f func(jsontree.Path, *jsontree.Value) *jsontree.Value) *jsontree.Value {
	itemKind, isList := strings.CutSuffix(v.Get("kind").Text(), "List")
	if !isList || v.Get("items").Kind() != jsontree.Array {
		return f(at, v)
	}
	// A typed list, such as a WidgetList, has its items' version, and they may leave theirs out.
	listVersion := v.Get("apiVersion")
	items := v.Get("items").Map(func(step jsontree.Step, item *jsontree.Value) *jsontree.Value {
		lacksType := item.Kind() == jsontree.Object && item.Get("kind") == nil && item.Get("apiVersion") == nil
		inherits := itemKind != "" && lacksType
		if inherits {
			item = item.With("apiVersion", v.Get("apiVersion")).With("kind", jsontree.NewString(itemKind))
		}
		out := MapObjects(at.Child(jsontree.Key("items"), step), item, f)
		if itemKind != "" && jsontree.Equal(item.Get("apiVersion"), v.Get("apiVersion")) {
			listVersion = out.Get("apiVersion")
		}
		if inherits {
			out = out.With("apiVersion", nil).With("kind", nil)
		}
		return out
	})
	return v.With("apiVersion", listVersion).With("items", items)
}
