package chart

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/reference"
)

// Object is one that Helm renders for the target.
type Object struct {
	Type schema.GroupVersionKind
	Text string
}

// shown is what a chart renders for the target, as it is written.
type shown struct {
	once sync.Once
	// objects has those of each template by its path, and all of them under "".
	objects map[string][]Object
	err     error
}

// Objects returns those that a template writes for the target, with any values of the chart or of its parents.
// A file of named templates is given those of the whole chart. It fails if the chart does not render, alone or in a parent.
func (c *Chart) Objects(ctx context.Context, file string) ([]Object, error) {
	c.shown.once.Do(func() { c.shown.objects, c.shown.err = c.renderObjects(ctx) })
	if strings.HasPrefix(filepath.Base(file), "_") {
		return c.shown.objects[""], c.shown.err
	}
	objects, err := c.shown.objects[file], c.shown.err
	if parent := c.parent(); parent != nil {
		inParent, parentErr := parent.Objects(ctx, file)
		if objects = slices.Concat(objects, inParent); parentErr == nil {
			err = nil
		}
	}
	return objects, err
}

func (c *Chart) renderObjects(ctx context.Context) (map[string][]Object, error) {
	outputs, err := c.Trial(nil).Render(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	objects := map[string][]Object{}
	for _, out := range outputs {
		for _, rendered := range out.Documents {
			path := c.PathOf(rendered.Template)
			for _, doc := range manifest.Split(rendered.Text) {
				object := Object{Type: schema.FromAPIVersionAndKind(reference.TypeOf(doc.Text)), Text: doc.Text}
				if object.Type.Kind != "" && !slices.Contains(objects[path], object) {
					objects[path], objects[""] = append(objects[path], object), append(objects[""], object)
				}
			}
		}
	}
	// The last release is the one that reaches the most.
	if failure := outputs[len(outputs)-1].Failure; failure != "" {
		return objects, errors.New(failure)
	}
	return objects, nil
}
