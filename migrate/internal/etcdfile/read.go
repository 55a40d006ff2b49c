// Package etcdfile reads and writes etcd's snapshot files: a bbolt database, followed by its SHA-256.
package etcdfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/proto"
)

// keyBucket has every revision of every key, by revision. A deletion's ends in t.
const keyBucket = "key"

// Revision names a record: 8 bytes of revision, an underscore, and 8 of sub-revision.
type Revision [17]byte

// Record is one revision of one key.
type Record struct {
	*mvccpb.KeyValue
	Revision Revision
	Deleted  bool

	name, raw []byte // as they are in the file
}

// File is an open snapshot. It is never written to, and is not safe for concurrent use.
type File struct {
	db *bolt.DB
	tx *bolt.Tx
}

// Is reports whether a file starts as a bbolt database does.
func Is(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var head [20]byte
	_, err = io.ReadFull(file, head[:])
	return err == nil && binary.LittleEndian.Uint32(head[16:]) == 0xED0CDAED
}

// Open checks a snapshot's hash, and that all of it can be read.
func Open(path string) (*File, error) {
	if err := verify(path); err != nil {
		return nil, err
	}
	f := &File{}
	if err := f.open(path); err != nil {
		return nil, errors.Join(fmt.Errorf("%s has the right hash, but is not a valid etcd database: %w; use another snapshot", path, err), f.Close())
	}
	return f, nil
}

func verify(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case !Is(path):
		return fmt.Errorf("%s is not an etcd snapshot; pass the uncompressed file that etcdctl snapshot save wrote", path)
	case info.Size()%512 != sha256.Size:
		return fmt.Errorf("%s does not end in a hash, so it is truncated, or is a copy of a member's db file; take it again with etcdctl snapshot save", path)
	}
	hash := sha256.New()
	written := make([]byte, sha256.Size)
	if _, err = io.CopyN(hash, file, info.Size()-sha256.Size); err == nil {
		_, err = io.ReadFull(file, written)
	}
	if err == nil && !bytes.Equal(hash.Sum(nil), written) {
		return fmt.Errorf("%s does not match its hash, so it is corrupt; copy it again, or use another snapshot", path)
	}
	return err
}

// open reads every entry once, so that no later read can fail. bbolt trusts its pages, and panics or faults on a bad one.
func (f *File) open(path string) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	if f.db, err = bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: time.Second}); err != nil {
		return err
	}
	if f.tx, err = f.db.Begin(false); err != nil {
		return err
	}
	if f.tx.Bucket([]byte(keyBucket)) == nil {
		return errors.New("the database has no keys")
	}
	return f.tx.ForEach(func(bucketName []byte, bucket *bolt.Bucket) error {
		var previous []byte
		return bucket.ForEach(func(name, raw []byte) (err error) {
			isNested := raw == nil && bucket.Bucket(name) != nil
			if isNested || bytes.Compare(previous, name) >= 0 {
				return fmt.Errorf("the bucket %q is nested, or out of order", bucketName)
			}
			previous = name
			if string(bucketName) == keyBucket {
				_, err = parse(name, raw)
			} else {
				_ = bytes.Clone(raw)
			}
			return err
		})
	})
}

func parse(name, raw []byte) (Record, error) {
	r := Record{KeyValue: &mvccpb.KeyValue{}, name: name, raw: raw}
	if r.Deleted = string(name[copy(r.Revision[:], name):]) == "t"; len(name) != len(r.Revision) && !r.Deleted {
		return r, fmt.Errorf("%x is not a valid revision", name)
	}
	return r, proto.Unmarshal(raw, r.KeyValue)
}

// Records returns every revision of every key, oldest first.
func (f *File) Records() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		cursor := f.tx.Bucket([]byte(keyBucket)).Cursor()
		for name, raw := cursor.First(); name != nil; name, raw = cursor.Next() {
			if r, _ := parse(name, raw); !yield(r) { // Open has parsed it
				return
			}
		}
	}
}

// Get returns a record that [File.Records] gave, and that is no deletion.
func (f *File) Get(revision Revision) Record {
	r, _ := parse(revision[:], f.tx.Bucket([]byte(keyBucket)).Get(revision[:]))
	return r
}

// WithValue returns the record with another value, and all else the same.
func (r Record) WithValue(value []byte) (_ Record, err error) {
	r.KeyValue = proto.CloneOf(r.KeyValue)
	r.Value = value
	r.raw, err = proto.Marshal(r.KeyValue)
	return r, err
}

// LastRevision returns the number of the snapshot's last write. Compaction may have removed its record.
func (f *File) LastRevision() int64 {
	last, _ := f.tx.Bucket([]byte(keyBucket)).Cursor().Last()
	names := [][]byte{last}
	if meta := f.tx.Bucket([]byte("meta")); meta != nil {
		names = append(names, meta.Get([]byte("scheduledCompactRev")), meta.Get([]byte("finishedCompactRev")))
	}
	var number int64
	for _, name := range names {
		if len(name) >= len(Revision{}) {
			number = max(number, int64(binary.BigEndian.Uint64(name)))
		}
	}
	return number
}

// NewRecord returns the creation of a key. Its number must be higher than [File.LastRevision].
func NewRecord(number int64, key string, value []byte) (Record, error) {
	r := Record{KeyValue: &mvccpb.KeyValue{Key: []byte(key), CreateRevision: number, ModRevision: number, Version: 1}}
	binary.BigEndian.PutUint64(r.Revision[:], uint64(number))
	r.Revision[8] = '_'
	r.name = bytes.Clone(r.Revision[:])
	return r.WithValue(value)
}

// Close ends the use of the file, and of its records.
func (f *File) Close() (err error) {
	if f.tx != nil {
		err = f.tx.Rollback()
	}
	if f.db != nil {
		err = errors.Join(err, f.db.Close())
	}
	return err
}
