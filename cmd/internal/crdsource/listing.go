package crdsource

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// entry is a file of a chart.
type entry struct {
	File
	// path is from the chart's root, with slashes.
	path string
	// packed says that Data is set. Otherwise Name is a path on disk.
	packed bool
}

// load returns the file, without a byte order mark, as Helm does.
func (e entry) load() (file File, err error) {
	file = e.File
	if !e.packed {
		file.Data, err = os.ReadFile(e.Name)
	}
	file.Data = bytes.TrimPrefix(file.Data, []byte("\ufeff"))
	return file, err
}

// listFolder lists the files below root/dir. It follows links to the folders that Helm takes CRDs from, except in a circle.
func listFolder(root, dir string, parents []os.FileInfo) ([]entry, error) {
	children, err := os.ReadDir(filepath.Join(root, dir))
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, child := range children {
		e := entry{path: path.Join(dir, child.Name())}
		e.Name = filepath.Join(root, e.path)
		top, _, _ := strings.Cut(e.path, "/")
		info, err := os.Stat(e.Name)
		switch {
		case err != nil || info.Mode().IsRegular(): // a broken link is an error only if it is read
			entries = append(entries, e)
		case !info.IsDir() || child.Name() == ".git":
		case !child.IsDir() && !slices.Contains([]string{"crds", "templates", "charts"}, top):
		case !slices.ContainsFunc(parents, func(parent os.FileInfo) bool { return os.SameFile(parent, info) }):
			below, err := listFolder(root, e.path, append(parents, info))
			if err != nil {
				return nil, err
			}
			entries = append(entries, below...)
		}
	}
	return entries, nil
}

// listArchive unpacks a chart into memory. It takes the bytes from budget, which the chart's other archives share.
func listArchive(name string, archive io.Reader, budget *int64) ([]entry, error) {
	tooLarge := fmt.Errorf("the chart unpacks to more than %d MiB", maxBytes>>20)
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return nil, err
	}
	limited := &io.LimitedReader{R: unzipped, N: *budget}
	reader := tar.NewReader(limited)
	var entries []entry
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		if header.Typeflag != tar.TypeReg {
			return nil, fmt.Errorf("%q is not a regular file; create the archive with `helm package`", header.Name)
		}
		// The header counts, or empty files would be free.
		*budget -= 512 + min(header.Size, maxBytes)
		if *budget < 0 {
			return nil, tooLarge
		}
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(reader, data); err != nil {
			return nil, err
		}
		_, inChart, _ := strings.Cut(path.Clean(strings.ReplaceAll(header.Name, `\`, "/")), "/")
		entries = append(entries, entry{File: File{Name: name + "/" + inChart, Data: data}, path: inChart, packed: true})
	}
	// The checksum is at the end.
	if _, err := io.Copy(io.Discard, limited); err != nil {
		return nil, err
	}
	if limited.N <= 0 {
		return nil, tooLarge
	}
	return entries, nil
}
