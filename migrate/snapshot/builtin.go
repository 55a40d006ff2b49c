package snapshot

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// findBuiltIn returns the folders of the kinds that have no CRD, by their prefix.
// Their keys are like PREFIX/secrets/NAMESPACE/NAME, and only a value tells the kind.
func (s *Snapshot) findBuiltIn(ctx context.Context) (map[string]*folder, error) {
	folders := map[string]*folder{}
	for record := range s.file.Records() {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		rest, ours := strings.CutPrefix(string(record.Key), s.prefixes[0]+"/")
		name, key := splitKey(rest)
		prefix := s.prefixes[0] + "/" + name
		isObject := ours && key != ""
		isCustomResource := s.byPrefix[prefix] != nil
		if !isObject || isCustomResource || isEphemeral(name) {
			continue
		}
		if folders[prefix] == nil {
			folders[prefix] = &folder{prefix: prefix, objects: map[string]entry{}}
		}
		if record.Deleted {
			delete(folders[prefix].objects, key)
		} else {
			folders[prefix].objects[key] = entry{revision: record.Revision}
		}
	}
	maps.DeleteFunc(folders, func(_ string, f *folder) bool { return len(f.objects) == 0 })
	return folders, nil
}

// isEphemeral reports whether a folder holds events or the API server's own bookkeeping, which name no version that matters.
func isEphemeral(name string) bool {
	return slices.Contains([]string{"events", "masterleases", "peerserverleases", "ranges"}, name)
}

// splitKey parts a key, without its prefix, after the resource. That has two parts if the first is a group, and for Services.
func splitKey(key string) (folder, rest string) {
	folder, rest, _ = strings.Cut(key, "/")
	if strings.Contains(folder, ".") || folder == "services" {
		var second string
		second, rest, _ = strings.Cut(rest, "/")
		folder += "/" + second
	}
	return folder, rest
}

// describe takes a resource's type from the first of its objects that can be read. If none can, it has only the folder's name.
func (s *Snapshot) describe(f *folder) *upgrade.Resource {
	r := &upgrade.Resource{GroupVersionResource: schema.GroupVersionResource{Version: "v1", Resource: strings.TrimPrefix(f.prefix, s.prefixes[0]+"/")}}
	for _, key := range f.keys() {
		r.Namespaced = strings.Contains(key, "/")
		if obj, err := decodeAny(s.file.Get(f.objects[key].revision).Value, upgrade.Metadata); err == nil {
			r.GroupVersionResource, _ = meta.UnsafeGuessKindToResource(kube.Type(obj))
			r.Kind = kube.Type(obj).Kind
			break
		}
	}
	return r
}
