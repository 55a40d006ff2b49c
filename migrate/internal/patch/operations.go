package patch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/render"
)

// errCopiesTooMuch is for a patch past [render.CopyLimit].
var errCopiesTooMuch = fmt.Errorf("this patch's copy operations make its object grow by more than %d KiB", render.CopyLimit>>10)

// operate applies a JSON patch with the library that kustomize uses. The result is nil if that fails.
func operate(obj *jsontree.Value, operations ...*jsontree.Value) *jsontree.Value {
	out, _ := tryOperations(obj, operations)
	return out
}

func tryOperations(obj *jsontree.Value, operations []*jsontree.Value) (*jsontree.Value, error) {
	patch, err := jsonpatch.DecodePatch(jsontree.NewArray(operations...).Append(nil))
	if err != nil || obj == nil {
		return nil, err
	}
	data := obj.Append(nil)
	copied := 0
	for i, operation := range patch {
		size := len(data)
		if data, err = patch[i : i+1].Apply(data); err != nil {
			return nil, err
		}
		if operation.Kind() == "copy" {
			copied += len(data) - size
		}
		if copied > render.CopyLimit {
			return nil, errCopiesTooMuch
		}
	}
	out, _ := jsontree.Parse(data) // the library wrote it
	return jsontree.Rebase(obj, obj, out), nil
}

// appended stands for the - of a pointer, which is past a list's last item.
const appended = 1 << 30

// ParsePointer reads a JSON pointer. It takes a number for a list's index.
func ParsePointer(pointer string) (path jsontree.Path) {
	for _, name := range strings.Split(pointer, "/")[1:] {
		switch i, err := strconv.Atoi(name); {
		case name == "-":
			path = append(path, jsontree.Index(appended))
		case err == nil && i >= 0 && strconv.Itoa(i) == name:
			path = append(path, jsontree.Index(i))
		default:
			path = append(path, jsontree.Key(strings.NewReplacer("~1", "/", "~0", "~").Replace(name)))
		}
	}
	return path
}

func pointer(path jsontree.Path) *jsontree.Value {
	var text strings.Builder
	for _, step := range path {
		switch {
		case step.IsKey():
			text.WriteString("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(step.Name))
		case step.Index == appended:
			text.WriteString("/-")
		default:
			text.WriteString("/" + strconv.Itoa(step.Index))
		}
	}
	return jsontree.NewString(text.String())
}

// mapPointers returns an operation with f applied to its path and its from.
func mapPointers(operation *jsontree.Value, f func(jsontree.Path) jsontree.Path) *jsontree.Value {
	return operation.Map(func(step jsontree.Step, v *jsontree.Value) *jsontree.Value {
		if step.Name != "path" && step.Name != "from" {
			return v
		}
		path := ParsePointer(v.Text())
		if moved := f(path); !slices.Equal(moved, path) {
			return pointer(moved)
		}
		return v
	})
}

// withValueIn returns an operation whose value is the one that an object has at its path.
func withValueIn(obj, operation *jsontree.Value) *jsontree.Value {
	path := ParsePointer(operation.Get("path").Text())
	if len(path) > 0 && path.Last().Index == appended {
		path = path.Parent().Child(jsontree.Index(max(len(obj.At(path.Parent()).Items())-1, 0)))
	}
	if operation.Get("value") == nil || obj.At(path) == nil {
		return operation
	}
	return operation.With("value", obj.At(path))
}

// difference returns the operations that make want of have.
func difference(at jsontree.Path, have, want *jsontree.Value) (operations []*jsontree.Value) {
	operation := func(name string) []*jsontree.Value {
		return []*jsontree.Value{jsontree.NewObject().With("op", jsontree.NewString(name)).With("path", pointer(at)).With("value", want)}
	}
	switch {
	case jsontree.Equal(have, want):
	case want == nil:
		return operation("remove")
	case have == nil:
		return operation("add")
	case have.Kind() == jsontree.Object && want.Kind() == jsontree.Object:
		for _, name := range jsontree.Names(have, want) {
			operations = append(operations, difference(at.Child(jsontree.Key(name)), have.Get(name), want.Get(name))...)
		}
	case len(have.Items()) > 0 && len(have.Items()) == len(want.Items()):
		for i, item := range have.Items() {
			operations = append(operations, difference(at.Child(jsontree.Index(i)), item, want.Items()[i])...)
		}
	default:
		return operation("replace")
	}
	return operations
}
