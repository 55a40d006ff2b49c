package remote

import (
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// keyedParts lists the fields of metadata that a webhook may change.
func keyedParts() []string { return []string{"labels", "annotations"} }

// metadataFor returns a manifest's own metadata, with the changes that lead from what was sent to a result. It leaves no map behind that they have emptied.
func (e *exchange) metadataFor(obj, out *jsontree.Value) *jsontree.Value {
	written := obj.Get("metadata")
	metadata := jsontree.Rebase(written, e.sent.Get("metadata"), out.Get("metadata"))
	for _, part := range keyedParts() {
		if len(metadata.Get(part).Members()) == 0 && len(written.Get(part).Members()) > 0 {
			metadata = metadata.With(part, nil)
		}
	}
	return metadata
}

// splitMetadata returns a reply without the annotations in which the webhook saves fields for its
// own way back, and the metadata that was sent with its other changes to labels and annotations.
//
// A key that it has removed goes only if the webhook had a use for it. One that it merely forgot stays in the manifest.
func (e *exchange) splitMetadata(out *jsontree.Value) (bare, metadata *jsontree.Value) {
	bare = out
	metadata = e.sent.Get("metadata")
	for _, part := range keyedParts() {
		for _, key := range jsontree.Names(out.Get("metadata").Get(part), e.sent.Get("metadata").Get(part)) {
			path := jsontree.Keys("metadata", part, key)
			switch value := out.At(path); {
			case jsontree.Equal(value, e.sent.At(path)):
			case value == nil && !e.isConsumed(path, out):
			case value != nil && part == "annotations" && e.isSaved(path, out):
				bare = bare.Set(path, e.sent.At(path))
			default:
				metadata = metadata.Set(path[1:], value)
			}
		}
	}
	return bare, metadata
}

// isSaved reports whether an annotation is the webhook's note to itself: it holds JSON, or the way back removes or reads it.
func (e *exchange) isSaved(path jsontree.Path, out *jsontree.Value) bool {
	if value, _ := jsontree.Parse([]byte(out.At(path).Text())); value.IsCollection() {
		return true
	}
	back := e.back(out)
	return back.At(path) == nil || !jsontree.Equal(kube.Body(back), kube.Body(e.back(out.Set(path, nil))))
}

// isConsumed reports whether a key that is gone has become something else: it comes back, or the result depends on it.
func (e *exchange) isConsumed(path jsontree.Path, out *jsontree.Value) bool {
	if e.back(out).At(path) != nil {
		return true
	}
	with, _ := e.ask(e.From.Shape.WithDefaults(e.sent), e.To) // which is known
	without, err := e.ask(e.From.Shape.WithDefaults(e.sent.Set(path, nil)), e.To)
	return err == nil && !jsontree.Equal(kube.Body(with), kube.Body(without))
}
