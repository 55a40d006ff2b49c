package etcdfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/proto"

	"github.com/crdshift/crdshift/internal/testkit/must"
)

func revision(n uint64) string {
	return string(binary.BigEndian.AppendUint64(nil, n)) + "_" + strings.Repeat("\x00", 8)
}

func record(key, value string) string {
	return string(must.Get(proto.Marshal(&mvccpb.KeyValue{Key: []byte(key), Value: []byte(value), Lease: 7})))
}

type buckets map[string]map[string]string

func sound() buckets {
	return buckets{
		keyBucket: {revision(2): record("a", "old"), revision(3): record("b", "kept"), revision(4) + "t": record("b", "")},
		"lease":   {"7": "ttl"},
	}
}

func database(t *testing.T, content buckets) []byte {
	path := filepath.Join(t.TempDir(), "db")
	db := must.Get(bolt.Open(path, 0o600, &bolt.Options{NoSync: true}))
	must.Do(db.Update(func(tx *bolt.Tx) error {
		for name, entries := range content {
			bucket := must.Get(tx.CreateBucket([]byte(name)))
			for key, value := range entries {
				must.Do(bucket.Put([]byte(key), []byte(value)))
			}
		}
		return nil
	}))
	must.Do(db.Close())
	return must.Get(os.ReadFile(path))
}

func hashed(db []byte) []byte {
	sum := sha256.Sum256(db)
	return slices.Concat(db, sum[:])
}

func saved(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "snapshot.db")
	must.Do(os.WriteFile(path, data, 0o600))
	return path
}

func TestOpenRefuses(t *testing.T) {
	db := database(t, sound())
	for want, data := range map[string][]byte{
		"is not an etcd snapshot":   []byte("apiVersion: v1\nkind: List\n"),
		"does not end in a hash":    db,
		"does not match its hash":   slices.Concat(db, make([]byte, sha256.Size)),
		"the database has no keys":  hashed(database(t, buckets{"lease": nil})),
		"is not a valid revision":   hashed(database(t, buckets{keyBucket: {"short": record("a", "b")}})),
		"not a valid etcd database": hashed(database(t, buckets{keyBucket: {revision(2): "\xff"}})),
	} {
		if _, err := Open(saved(t, data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRewriteChangesOnlyWhatIsPut(t *testing.T) {
	in := must.Get(Open(saved(t, hashed(database(t, sound())))))
	defer in.Close()
	path := filepath.Join(t.TempDir(), "out.db")
	must.Do(in.Rewrite(path, func(put func(Record) error) error {
		for r := range in.Records() {
			must.Do(put(r))
		}
		return put(must.Get(in.Get(Revision([]byte(revision(2)))).WithValue([]byte("new"))))
	}))

	out := must.Get(Open(path))
	defer out.Close()
	var got []string
	for r := range out.Records() {
		got = append(got, fmt.Sprintf("%s=%s lease %d deleted %t", r.Key, r.Value, r.Lease, r.Deleted))
	}
	if want := []string{"a=new lease 7 deleted false", "b=kept lease 7 deleted false", "b= lease 7 deleted true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if lease := out.tx.Bucket([]byte("lease")).Get([]byte("7")); !bytes.Equal(lease, []byte("ttl")) {
		t.Errorf("the lease is %q", lease)
	}
}

func TestAFailedRewriteLeavesNoFile(t *testing.T) {
	in := must.Get(Open(saved(t, hashed(database(t, sound())))))
	defer in.Close()
	dir := t.TempDir()
	failure := errors.New("interrupted")
	err := in.Rewrite(filepath.Join(dir, "out.db"), func(func(Record) error) error { return failure })
	if left := must.Get(os.ReadDir(dir)); !errors.Is(err, failure) || len(left) > 0 {
		t.Errorf("error %v, and the folder has %v", err, left)
	}
}
