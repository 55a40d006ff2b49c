// Package velero checks and converts the custom resources in a Velero backup's archive.
//
// That is a tar file, compressed with gzip. Each object is in
// resources/PLURAL.GROUP/namespaces/NAMESPACE/NAME.json, or under cluster/ if it has no namespace.
// Since format 1.1 it is there again with VERSION-preferredversion/ after the resource's
// folder and, if Velero was asked to, once more under each other VERSION/.
// Nothing is ever unpacked to disk.
package velero

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

const (
	preferred   = "-preferredversion"
	crdResource = "customresourcedefinitions.apiextensions.k8s.io"
	// maxCRDBytes bounds what is held in memory. Other entries are read one at a time.
	maxCRDBytes = 512 << 20
)

// Archive is a backup that has been read through once. The file is only ever read.
type Archive struct {
	// Loss says what [Archive.Convert] does about a field that has no place in the new version, if no remainder can keep it.
	Loss conversion.Loss

	path string
	crds map[string]*crd.CRD // by name
	// heads has each object by its entry in the folder "", even if only its preferred folder holds it.
	heads map[entry]head
	// folders has, for each object in the folder "", the version folders that hold it too.
	folders map[entry][]string
}

// head identifies an object, in the version that Velero restores by default. It has no type if the object is not JSON.
type head struct {
	gvk schema.GroupVersionKind
	uid types.UID
	// folder is where it was read: "", or else the preferred version's.
	folder string
}

func readHead(e entry, data []byte) head {
	var obj struct {
		metav1.TypeMeta
		Metadata struct {
			UID types.UID `json:"uid"`
		} `json:"metadata"`
	}
	_ = json.Unmarshal(data, &obj) // whoever needs the object reports that it is broken
	return head{obj.GroupVersionKind(), obj.Metadata.UID, e.folder}
}

// entry is a place in the layout. folder is "", VERSION or VERSION-preferredversion, and rest names the object.
type entry struct{ resource, folder, rest string }

func (e entry) String() string { return path.Join("resources", e.resource, e.folder, e.rest) }

// version returns the API version in the folder's name, or "".
func (e entry) version() string { return strings.TrimSuffix(e.folder, preferred) }

func (e entry) in(folder string) entry { return entry{e.resource, folder, e.rest} }

// parseName returns the zero entry for anything but an object.
func parseName(name string) entry {
	parts := strings.Split(path.Clean(name), "/")
	if parts[0] != "resources" || !strings.HasSuffix(name, ".json") {
		return entry{}
	}
	for at := 2; at <= 3 && at < len(parts); at++ { // without a version folder, and with one
		rest := parts[at:]
		isClusterScoped := len(rest) == 2 && rest[0] == "cluster"
		isNamespaced := len(rest) == 3 && rest[0] == "namespaces"
		if isClusterScoped || isNamespaced {
			return entry{parts[1], path.Join(parts[2:at]...), path.Join(rest...)}
		}
	}
	return entry{}
}

// Open fails if the archive is damaged or no backup, or has an entry that is too large or that could lead out of it.
func Open(ctx context.Context, file string) (*Archive, error) {
	a := &Archive{path: file, crds: map[string]*crd.CRD{}, heads: map[entry]head{}, folders: map[entry][]string{}}
	var crdBytes, objects int
	err := a.each(ctx, func(header *tar.Header, e entry, data []byte) error {
		if e.resource == "" {
			return nil
		}
		objects++
		a.index(e, data)
		if e.resource != crdResource || e.folder != "" {
			return nil
		}
		if crdBytes += len(data); crdBytes > maxCRDBytes {
			return fmt.Errorf("%s: %q: the CRDs in the backup exceed %d MiB in total", file, header.Name, maxCRDBytes>>20)
		}
		definition, err := crd.ParseStored(data)
		if err != nil {
			return fmt.Errorf("%s: %q: %w", file, header.Name, err)
		}
		a.crds[definition.Name] = definition
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case objects == 0:
		return nil, fmt.Errorf("%s has no object under resources/, so it is not a Velero backup; if it contains manifests, unpack it", file)
	}
	return a, nil
}

func (a *Archive) index(e entry, data []byte) {
	if e.folder != "" {
		a.folders[e.in("")] = append(a.folders[e.in("")], e.folder)
	}
	_, isKnown := a.heads[e.in("")]
	if e.folder == "" || (strings.HasSuffix(e.folder, preferred) && !isKnown) {
		a.heads[e.in("")] = readHead(e, data)
	}
}

// isMain reports whether an entry is the copy that stands for its object.
func (a *Archive) isMain(e entry) bool {
	h, isObject := a.heads[e.in("")]
	return isObject && h.folder == e.folder
}

// CRDs returns the JSON of the CRDs in the backup.
func (a *Archive) CRDs() (crds [][]byte) {
	for _, name := range slices.Sorted(maps.Keys(a.crds)) {
		crds = append(crds, a.crds[name].Tree().Append(nil))
	}
	return crds
}

// escapesArchive reports whether an entry's name would, on any system, lead out of the folder that it
// is unpacked in. A backslash alone does not: the name of a role, such as CORP\alice, may have one.
func escapesArchive(name string) bool {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	hasDriveLetter := len(name) > 1 && name[1] == ':'
	return !fs.ValidPath(name) || hasDriveLetter
}

func (a *Archive) each(ctx context.Context, use func(*tar.Header, entry, []byte) error) error {
	file, err := os.Open(a.path)
	if err != nil {
		return err
	}
	defer file.Close()
	damaged := func(err error) error {
		return fmt.Errorf("%s is corrupt, or is not a tar.gz file: %w; download it again", a.path, err)
	}
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return damaged(err)
	}
	for reader := tar.NewReader(unzipped); ctx.Err() == nil; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			// The checksum comes after the padding.
			if _, err := io.CopyN(io.Discard, unzipped, manifest.MaxBytes); !errors.Is(err, io.EOF) {
				return damaged(cmp.Or(err, errors.New("there is extra data after the end of the archive")))
			}
			return nil
		}
		switch {
		case err != nil:
			return damaged(err)
		case escapesArchive(header.Name), header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeDir:
			return fmt.Errorf("%s: %q is a link or a special file, or has a path outside the archive; Velero never writes such an entry, so do not restore this backup", a.path, header.Name)
		case header.Size > manifest.MaxBytes:
			return fmt.Errorf("%s: %q is larger than %d MiB, which is too large for a Kubernetes object; do not restore this backup", a.path, header.Name, manifest.MaxBytes>>20)
		}
		data, err := io.ReadAll(reader)
		if err != nil {
			return damaged(err)
		}
		if err := use(header, parseName(header.Name), data); err != nil {
			return err
		}
	}
	return ctx.Err()
}
