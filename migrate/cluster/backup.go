package cluster

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/atomicfile"
)

// backupFormat is the newest. A file has it only if a crdshift that knows just format 1 could not restore it safely.
const backupFormat = 2

// write is the type of change that a migration makes to the object that it backs up.
type write int

const (
	storedAgain write = iota
	convertedInPlace
)

// errBackup ends a run: no object may be rewritten without its backup.
var errBackup = errors.New("cannot write the backup")

// backup is one file of a backup folder. docs/migrate.md describes it.
//
// Restoring must tell the migration's own write from anyone else's. Rewritten does
// that, but is added only once the server has answered. Expected is there before the write is sent.
type backup struct {
	Format int    `json:"format"`
	CRD    string `json:"crd,omitempty"`
	// Rewritten is the revision that the migration left. It is absent if that is not known.
	Rewritten revision `json:"rewritten,omitzero"`
	// Expected is the [digest] of the object as a dry run of the write showed it. It may be absent.
	Expected string `json:"expected,omitempty"`
	// AlsoExpected has the digests after the migration's further writes, such as one to a status subresource.
	AlsoExpected []string `json:"alsoExpected,omitempty"`
	// Converted says that its fields were converted in place, so that even what was only added is to be undone.
	Converted bool            `json:"converted,omitempty"`
	Object    json.RawMessage `json:"object,omitempty"`
	// Change is set, and none of the fields above but Format, for a write of another sort.
	Change *change `json:"change,omitempty"`

	path   string
	object *jsontree.Value // Object, parsed
}

type revision struct {
	ResourceVersion string `json:"resourceVersion"`
	Generation      int64  `json:"generation"`
}

func revisionOf(obj *jsontree.Value) revision {
	generation, _ := metadata(obj, "generation").Int()
	return revision{metadata(obj, "resourceVersion").Text(), generation}
}

// digest returns a hash of the parts that a restore would overwrite: everything but metadata, plus the remainder annotations. It
// returns "" for nil.
func digest(obj *jsontree.Value) string {
	if obj == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(withRemainder(kube.Body(obj), obj).AppendCanonical(nil)))
}

// withRemainder returns obj with the remainder annotations of from, which are part of its spec and status.
func withRemainder(obj, from *jsontree.Value) *jsontree.Value {
	for _, name := range []string{conversion.SpecAnnotation, conversion.StatusAnnotation} {
		if path := jsontree.Keys("metadata", "annotations", name); from.At(path) != nil {
			obj = obj.Set(path, from.At(path))
		}
	}
	return obj
}

// lastKnown returns the last revision that is known to contain no edit by anyone but the migration.
func (b *backup) lastKnown() revision { return cmp.Or(b.Rewritten, revisionOf(b.object)) }

// isExpected reports whether an object is just as one of the migration's writes was to leave it.
func (b *backup) isExpected(now *jsontree.Value) bool {
	sum := digest(now)
	return kube.Version(now) == kube.Version(b.object) && (sum == b.Expected || slices.Contains(b.AlsoExpected, sum))
}

// specUnedited reports whether only the migration has changed what the generation
// counts, which is all but metadata and a status subresource.
func (b *backup) specUnedited(now *jsontree.Value) bool {
	edits := revisionOf(now).Generation - b.lastKnown().Generation
	if edits == 0 || b.isExpected(now) {
		return true
	}
	// A write whose answer was lost counts as an edit if it changed a field, which crdshift then owns.
	return edits == 1 && b.Rewritten == (revision{}) && lastOwnEdit(now) > lastOwnEdit(b.object)
}

// statusUnedited reports whether only the migration has changed a status subresource.
func (b *backup) statusUnedited(now *jsontree.Value) bool {
	return revisionOf(now) == b.lastKnown() || b.isExpected(now)
}

// lastOwnEdit returns when crdshift last set a field through the main resource, as text that sorts by time, or "".
func lastOwnEdit(obj *jsontree.Value) (last string) {
	for _, entry := range managedFields(obj).Items() {
		if ownership.IsOurs(entry) && entry.Get("subresource") == nil {
			last = max(last, entry.Get("time").Text())
		}
	}
	return last
}

// saveBackup is called before obj is rewritten. expected has what each of the writes should leave, as far as that is known.
//
// A second run finds objects that the first has rewritten, perhaps with a loss.
// So the first object that was saved of each generation is never replaced.
func saveBackup(dir, crd string, obj *jsontree.Value, kind write, expected ...*jsontree.Value) (*backup, error) {
	namespace, name := keyOf(obj).split()
	file := fmt.Sprintf("%.150s_%s_%d", name, metadata(obj, "uid").Text(), revisionOf(obj).Generation)
	fresh := &backup{Format: 1, CRD: crd, Object: obj.Append(nil), object: obj}
	if kind == convertedInPlace {
		file += "_converted"
		fresh.Format = backupFormat
		fresh.Converted = true
	}
	path := filepath.Join(dir, crd, url.PathEscape(namespace), url.PathEscape(file+".json"))

	b, err := readBackup(path)
	// A conversion that met a conflict has written nothing. If the spec is the same, the newer status is the one to keep.
	isRetry := err == nil && kind == convertedInPlace && jsontree.Equal(kube.Body(obj).With("status", nil), kube.Body(b.object).With("status", nil))
	if errors.Is(err, fs.ErrNotExist) || isRetry {
		b = fresh
		b.path = path
		err = atomicfile.MkdirAll(filepath.Dir(path))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBackup, err)
	}
	if revisionOf(obj) != revisionOf(b.object) {
		return b, nil
	}
	b.Expected = digest(expected[0])
	b.AlsoExpected = nil
	for _, state := range expected[1:] {
		b.AlsoExpected = append(b.AlsoExpected, digest(state))
	}
	return b, b.write()
}

// recordRewrite is called once before has been stored again, as after.
func (b *backup) recordRewrite(before, after *jsontree.Value) error {
	if !b.statusUnedited(before) {
		return nil // someone has written since the backup, which restore must notice
	}
	b.Rewritten = revisionOf(after)
	return b.write()
}

func (b *backup) write() error {
	data, err := json.MarshalIndent(b, "", "  ")
	if err == nil {
		err = atomicfile.Write(b.path, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errBackup, err)
	}
	return nil
}

// hasObject validates a backup that was read from a file, so that it cannot redirect a request to another URL.
func (b *backup) hasObject() bool {
	return b.CRD != "" && keyOf(b.object).isValid() && kube.Version(b.object) != "."
}

func readBackup(path string) (*backup, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b := &backup{path: path}
	text, invalidAt, err := manifest.Decode(data)
	if err == nil {
		err = json.Unmarshal([]byte(text), b)
	}
	b.object, _ = jsontree.Parse(b.Object)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is not a valid JSON backup: %w", path, err)
	case invalidAt >= 0:
		return nil, fmt.Errorf("%s is not valid UTF-8", path)
	case b.Format > backupFormat:
		return nil, fmt.Errorf("%s has format %d, which needs a newer crdshift", path, b.Format)
	case b.Format == backupFormat && b.Change.isValid():
	case b.Change != nil || b.Format < 1 || !b.hasObject():
		return nil, fmt.Errorf("%s is not a backup that crdshift migrate wrote", path)
	}
	return b, nil
}
