package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/crdshift/crdshift/internal/jsontree"
)

const (
	// maxRelease bounds a release once it is unpacked. Packed, it is at most 1 MiB.
	maxRelease = 64 << 20
	// repairPrefix starts the description of each revision that crdshift wrote. It must never change.
	repairPrefix = "crdshift: "
)

// Record is one revision, whole. It never changes.
type Record struct {
	Revision
	object  *jsontree.Value // the Secret or ConfigMap
	release *jsontree.Value
}

// Decode reads a Secret or a ConfigMap. Its errors hold nothing of the contents, which may be secret.
func Decode(obj *jsontree.Value) (*Record, error) {
	revision, ok := RevisionOf(obj)
	if !ok {
		return nil, errors.New("the object does not have the name and labels of a Helm release")
	}
	var reader io.Reader = strings.NewReader(obj.Get("data").Get("release").Text())
	if isSecret(obj) {
		reader = base64.NewDecoder(base64.StdEncoding, reader)
	}
	data, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, reader))
	if err == nil && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		data, err = unpack(data)
	}
	if err != nil {
		return nil, fmt.Errorf("the object's data is not a Helm release: %w", err)
	}
	release, err := jsontree.ParseExcept(data, jsontree.Keys("chart"))
	if err != nil || release.Get("info").Kind() != jsontree.Object {
		return nil, errors.New("the object's data is not a Helm release in JSON")
	}
	return &Record{Revision: revision, object: obj, release: release}, nil
}

func isSecret(obj *jsontree.Value) bool { return obj.Get("kind").Text() == "Secret" }

func unpack(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, maxRelease+1))
	if len(data) > maxRelease {
		return nil, fmt.Errorf("the release unpacks to more than %d MiB", maxRelease>>20)
	}
	return data, err
}

// IsRepair reports whether [Record.Repair] made this revision.
func (r *Record) IsRepair() bool {
	return strings.HasPrefix(r.release.Get("info").Get("description").Text(), repairPrefix)
}

// Repair returns a new object to create: a copy of the revision under another number, with a description for helm history.
// The copy of one that is pending counts as failed, since Helm would otherwise wait for it for ever.
func (r *Record) Repair(number int, description string, now time.Time) *jsontree.Value {
	next := Record{Revision: Revision{Release: r.Release, Number: number, Status: r.Status}}
	if strings.HasPrefix(r.Status, "pending-") {
		next.Status = failed
	}
	status := jsontree.NewString(next.Status)
	next.release = r.release.With("version", jsontree.NewInt(number)).Set(jsontree.Keys("info", "status"), status).
		Set(jsontree.Keys("info", "description"), jsontree.NewString(repairPrefix+description)).
		Set(jsontree.Keys("info", "last_deployed"), jsontree.NewString(now.UTC().Format(time.RFC3339)))
	old := r.object.Get("metadata")
	labels := old.Get("labels").With("version", jsontree.NewString(strconv.Itoa(number))).With("status", status).With("modifiedAt", nil).With("createdAt", unixTime(now))
	next.object = r.object.With("metadata", jsontree.NewObject().
		With("name", jsontree.NewString(next.Name())).With("namespace", old.Get("namespace")).With("labels", labels).
		With("annotations", old.Get("annotations")).With("ownerReferences", old.Get("ownerReferences")))
	return next.object.Set(jsontree.Keys("data", "release"), next.encode())
}

// StatusPatch returns a merge patch that gives the revision another status, unless someone has written it since it was read.
func (r *Record) StatusPatch(status string, now time.Time) *jsontree.Value {
	next := *r
	next.release = r.release.Set(jsontree.Keys("info", "status"), jsontree.NewString(status))
	labels := jsontree.NewObject().With("status", jsontree.NewString(status)).With("modifiedAt", unixTime(now))
	return jsontree.NewObject().
		With("metadata", jsontree.NewObject().With("resourceVersion", r.object.Get("metadata").Get("resourceVersion")).With("labels", labels)).
		Set(jsontree.Keys("data", "release"), next.encode())
}

func unixTime(t time.Time) *jsontree.Value {
	return jsontree.NewString(strconv.FormatInt(t.Unix(), 10))
}

func (r *Record) encode() *jsontree.Value {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is sound
	_, _ = writer.Write(r.release.Append(nil))                      // into memory
	_ = writer.Close()
	text := base64.StdEncoding.EncodeToString(packed.Bytes())
	if isSecret(r.object) {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	return jsontree.NewString(text)
}
