package snapshot_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/proto"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/snapshot"
)

// database returns one with these keys and values, and no hash. The tests in e2e use real ones.
func database(t *testing.T, pairs ...string) []byte {
	path := filepath.Join(t.TempDir(), "db")
	db := must.Get(bolt.Open(path, 0o600, nil))
	var size int64
	must.Do(db.Update(func(tx *bolt.Tx) error {
		bucket := must.Get(tx.CreateBucket([]byte("key")))
		for i := 0; i < len(pairs); i += 2 {
			revision := append(binary.BigEndian.AppendUint64(nil, uint64(i+1)), "_\x00\x00\x00\x00\x00\x00\x00\x00"...)
			must.Do(bucket.Put(revision, must.Get(proto.Marshal(&mvccpb.KeyValue{Key: []byte(pairs[i]), Value: []byte(pairs[i+1])}))))
		}
		return nil
	}))
	must.Do(db.View(func(tx *bolt.Tx) error { size = tx.Size(); return nil }))
	must.Do(db.Close())
	return must.Get(os.ReadFile(path))[:size]
}

func hashed(db []byte) []byte {
	sum := sha256.Sum256(db)
	return slices.Concat(db, sum[:])
}

func open(t *testing.T, data []byte) (*snapshot.Snapshot, error) {
	path := filepath.Join(t.TempDir(), "snapshot")
	must.Do(os.WriteFile(path, data, 0o600))
	s, err := snapshot.Open(t.Context(), path)
	if err == nil {
		t.Cleanup(func() { must.Do(s.Close()) })
	}
	return s, err
}

// zones is a cluster-scoped CRD with no webhook, whose v2 lacks a field. Its storedVersions are not true.
func zones(t *testing.T) []byte {
	const crds, version = "/k/apiextensions.k8s.io/customresourcedefinitions/", `{"name":%q,"served":true,"storage":%t,"schema":{"openAPIV3Schema":{"type":"object","properties":{%s"size":{"type":"integer"}}}}}`
	return database(t,
		crds+"zones.example.org", fmt.Sprintf(`{"kind":"CustomResourceDefinition","apiVersion":"apiextensions.k8s.io/v1beta1","metadata":{"name":"zones.example.org"},"status":{"storedVersions":["v2"]},
			"spec":{"group":"example.org","names":{"kind":"Zone","plural":"zones"},"scope":"Cluster","preserveUnknownFields":false,"versions":[`+version+","+version+`]}}`,
			"v1", false, `"old":{"type":"string"},`, "v2", true, `"new":{"type":"string"},`),
		crds+"secrets.example.org", "k8s:enc:kms:v2:provider:",
		"/k/example.org/zones/a", `{"a":null,"apiVersion":"example.org/v1","kind":"Zone","metadata":{"name":"a"},"size":1}`,
		"/k/example.org/zones/b", `{"apiVersion":"example.org/v1","kind":"Zone","metadata":{"name":"b"},"old":"x"}`,
		"/k/example.org/zones/c", `{"apiVersion":"example.org/v2","kind":"Zone","metadata":{"name":"c","managedFields":[{"apiVersion":"example.org/v0","manager":"m","fieldsV1":{"f:new":{}}}]},"new":"x"}`,
		"/k/example.org/zones/d", `{"apiVersion":"example.org/v0","kind":"Zone","metadata":{"name":"d"},"size":"big"}`,
		"/other/example.org/zones/c", `not ours`)
}

func assertFindings(t *testing.T, r *finding.Report, want ...string) {
	t.Helper()
	var got []string
	for _, f := range r.Findings {
		got = append(got, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Code, " ", f.Object.Name, " ", f.Field)))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

func TestWithNoWebhook(t *testing.T) {
	s, registry, dir := must.Get(open(t, hashed(zones(t)))), &conversion.Registry{}, t.TempDir()
	migrate := func(o snapshot.Options) *finding.Report {
		o.CRDs = []string{"zones.example.org"}
		return must.Get(s.Migrate(t.Context(), registry, o))
	}
	assertFindings(t, must.Get(s.Audit(t.Context(), registry)), "error unreadable secrets.example.org", "error untrue-stored-versions zones.example.org", "error untrue-stored-versions zones.example.org",
		"error hidden-field a a", "error dropped-field b old", "error old-owner c metadata.managedFields", "error unknown-version d apiVersion")
	assertFindings(t, migrate(snapshot.Options{}), "error dropped-field b old", "warning invalid-value d size")
	assertFindings(t, migrate(snapshot.Options{AllowLoss: true, Out: dir + "/out"}), "warning dropped-field b old", "warning invalid-value d size")

	after := must.Get(must.Get(open(t, must.Get(os.ReadFile(dir+"/out")))).Audit(t.Context(), registry))
	if got := after.Summary.Storage[0].Objects; !cmp.Equal(got, map[string]int{"v2": 4}) {
		t.Errorf("the objects are in %v", got)
	}
	for _, o := range []snapshot.Options{{Out: dir + "/out"}, {Out: dir + "/new", CRDs: []string{"absent.example.org"}}, {Out: dir + "/new", Version: "v3"},
		{Out: dir + "/new", Version: "v1", CRDs: []string{"zones.example.org"}}} {
		if _, err := s.Migrate(t.Context(), registry, o); err == nil || len(must.Get(os.ReadDir(dir))) != 1 {
			t.Errorf("%+v: the error is %v, and the folder has %v", o, err, must.Get(os.ReadDir(dir)))
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	db := zones(t)
	flipped := hashed(db)
	flipped[len(db)/2]++
	for want, data := range map[string][]byte{
		"is not an etcd snapshot":       []byte("apiVersion: v1\n"),
		"copy of a member's db":         db,
		"truncated":                     hashed(db)[:len(db)-100],
		"does not match its hash":       flipped,
		"is not a valid etcd database":  hashed(db[:2*os.Getpagesize()]),
		"has no CustomResourceDefiniti": hashed(database(t, "/registry/events/a", "b")),
	} {
		if _, err := open(t, data); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("the error is %v, want one with %q", err, want)
		}
	}
}

// A member whose disk has gone bad gives a snapshot with a true hash of wrong bytes.
func TestDamageBeforeTheHash(t *testing.T) {
	db, random, refused := zones(t), rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		data := slices.Clone(db)
		page := (2 + random.IntN(len(db)/os.Getpagesize()-2)) * os.Getpagesize()
		data[page+random.IntN(120)] = byte(random.Uint32())
		if s, err := open(t, hashed(data)); err != nil {
			refused++
		} else if _, err := s.Migrate(t.Context(), &conversion.Registry{}, snapshot.Options{Out: filepath.Join(t.TempDir(), "out")}); err != nil {
			t.Errorf("it was opened, and then: %v", err)
		}
	}
	if refused == 0 {
		t.Error("no damage was seen")
	}
}
