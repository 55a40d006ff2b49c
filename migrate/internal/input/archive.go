package input

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
)

// maxArchiveDepth is how deeply packaged charts may hold each other.
const maxArchiveDepth = 5

// addArchive lists the files of a packaged chart as if it were a folder.
func (l *lister) addArchive(name, path string) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = l.addMembers(name, path, data, 1)
	}
	if err != nil {
		l.files = append(l.files, &File{Name: name, Path: path, Named: true, Err: err})
	}
}

func (l *lister) addMembers(name, path string, data []byte, depth int) error {
	if depth > maxArchiveDepth {
		return fmt.Errorf("it holds packaged charts more than %d deep", maxArchiveDepth)
	}
	members, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("it is not a packaged chart: %w", err)
	}
	for _, member := range members {
		f := &File{Name: filepath.Join(name, member.Name), Path: filepath.Join(path, member.Name), Origin: Dependency, data: append([]byte{}, member.Data...)}
		if strings.Contains("/"+member.Name, "/templates/") {
			f.Chart = path
		}
		f.Role = roleOf(member.Name, f.Chart != "")
		if f.MayBeYAML() {
			l.add(f)
		} else if HasExtension(member.Name, ".tgz") && strings.HasPrefix(member.Name, "charts/") {
			if err := l.addMembers(f.Name, f.Path, member.Data, depth+1); err != nil {
				return fmt.Errorf("%s: %w", member.Name, err)
			}
		}
	}
	return nil
}
