package builtin

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"

	"github.com/crdshift/crdshift/internal/crd/shape"
)

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// formOf returns the OpenAPI type of a Go type that is no pointer, or "" for one that decodes itself, such as a quantity.
func formOf(t reflect.Type) string {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return ""
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "object"
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "string"
		}
		return "array"
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Float32, reflect.Float64:
		return "number"
	}
	return "integer"
}

// describe completes "the field must be".
func describe(t reflect.Type) string {
	switch form := formOf(t); {
	case form == "object":
		return "a map"
	case form == "array":
		return "a list"
	case form == "string" && t.Kind() == reflect.Slice:
		return "base64 text"
	case form == "integer":
		return "an integer that fits in " + t.Kind().String()
	case form != "":
		return "a " + form
	case t.Name() == "Quantity":
		return "a quantity, like 500m or 2Gi"
	case t.Name() == "IntOrString":
		return "an integer or a string"
	}
	return "a valid " + t.Name()
}

// fieldsOf returns a struct's fields by their JSON names, with those of the structs that it embeds. It is nil for a map.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if t.Kind() != reflect.Struct {
		return nil
	}
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(fields, fieldsOf(indirect(field.Type)))
		case name != "" && name != "-":
			fields[name] = field.Type
		}
	}
	return fields
}

// shapes makes each type's shape once, which also ends the recursion of a type that holds itself.
type shapes map[reflect.Type]*shape.Node

func (s shapes) of(t reflect.Type) *shape.Node {
	t = indirect(t)
	if s[t] != nil {
		return s[t]
	}
	n := &shape.Node{Type: formOf(t)}
	s[t] = n
	switch {
	case n.Type == "array":
		n.Items = s.of(t.Elem())
	case n.Type == "object" && t.Kind() == reflect.Map:
		n.Values = s.of(t.Elem())
	case n.Type == "object":
		n.Properties = map[string]*shape.Node{}
		for name, field := range fieldsOf(t) {
			n.Properties[name] = s.of(field)
		}
	}
	return n
}
