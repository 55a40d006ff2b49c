package render

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

func (k *Kustomization) build() (documents []Document, _ error) {
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // as Flux has it
	files := &overlay{FileSystem: filesys.MakeFsOnDisk(), files: k.Files, root: k.Dir}
	defer func() {
		if files.mayHaveSchema {
			openapi.ResetOpenAPI()
		}
	}()
	resources, err := krusty.MakeKustomizer(options).Run(files, k.Dir)
	if err != nil {
		return nil, err
	}
	for _, resource := range resources.Resources() {
		data, err := resource.MarshalJSON()
		if err != nil {
			return nil, err
		}
		documents = append(documents, Document{Text: string(data)})
	}
	return documents, nil
}

// overlay is the disk as kustomize reads it, with some files replaced.
type overlay struct {
	filesys.FileSystem
	files Files
	// root need not be on disk.
	root string
	// mayHaveSchema says that a kustomization may have set an OpenAPI schema, which kustomize keeps for later builds.
	mayHaveSchema bool
}

func (o *overlay) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if filepath.Clean(path) == o.root {
		return filesys.ConfirmedDir(o.root), "", nil
	}
	return o.FileSystem.CleanedAbs(path)
}

func (o *overlay) ReadFile(path string) ([]byte, error) {
	data, err := o.files.read(path)
	o.mayHaveSchema = o.mayHaveSchema || bytes.Contains(data, []byte("openapi"))
	return data, err
}

// RemoveAll is called for the empty temporary folder into which git would have cloned a remote base.
func (*overlay) RemoveAll(path string) error { return os.Remove(path) }

// read returns the replacement of a file, under any of its names, or else a regular file from disk.
func (f Files) read(path string) ([]byte, error) {
	if text, isReplaced := f[filepath.Clean(path)]; isReplaced {
		return []byte(text), nil
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if text, isReplaced := f[resolved]; isReplaced {
		return []byte(text), nil
	}
	if info, err := os.Stat(resolved); err != nil || !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("it is not a file")}
	}
	return os.ReadFile(resolved)
}
