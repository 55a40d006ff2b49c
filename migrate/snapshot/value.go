package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"

	"k8s.io/apimachinery/pkg/runtime/serializer/cbor/direct"
	kjson "sigs.k8s.io/json"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// The API server marks each value's encoding by how it starts.
const (
	encryptedPrefix = "k8s:enc:"
	cborPrefix      = "\xd9\xd9\xf7"
)

var errEncrypted = errors.New("the stored value is encrypted")

func hintFor(err error) string {
	if errors.Is(err, errEncrypted) {
		return "only the API server has the key; use the cluster instead of its snapshot"
	}
	return "if kubectl cannot get the object either, replace its key with etcdctl"
}

// asJSON returns a stored value as JSON, which may not be valid.
func asJSON(value []byte) ([]byte, error) {
	switch {
	case bytes.HasPrefix(value, []byte(encryptedPrefix)):
		return nil, errEncrypted
	case bytes.HasPrefix(value, []byte(cborPrefix)):
		var object map[string]any
		if err := direct.Unmarshal(value, &object); err != nil {
			return nil, fmt.Errorf("the stored value is not valid CBOR: %w", err)
		}
		return json.Marshal(object)
	}
	return value, nil
}

func decode(value []byte) (*jsontree.Value, error) {
	data, err := asJSON(value)
	if err != nil {
		return nil, err
	}
	obj, err := jsontree.Parse(data)
	if err != nil || obj.Get("apiVersion").Text() == "" {
		return nil, errors.New("the stored value is not a JSON or CBOR object") // with nothing of its contents
	}
	return obj, nil
}

// encode writes an object as the server would, and in the encoding of the old value, so that a write which changes nothing stays one.
func encode(obj *jsontree.Value, old []byte) ([]byte, error) {
	data := obj.AppendCanonical(make([]byte, 0, len(old)+512))
	if !bytes.HasPrefix(old, []byte(cborPrefix)) {
		out := bytes.NewBuffer(make([]byte, 0, len(data)+1))
		json.HTMLEscape(out, data)
		return append(out.Bytes(), '\n'), nil
	}
	var object map[string]any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &object); err != nil {
		return nil, err
	}
	data, err := direct.Marshal(object)
	return append([]byte(cborPrefix), data...), err
}

// peekVersion reads no further than the apiVersion. It returns "" if it finds none.
func peekVersion(value []byte) string {
	data, _ := asJSON(value)
	decoder := jsontree.NewDecoder(data)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return ""
	}
	for decoder.PeekKind() == '"' {
		if name, err := decoder.ReadToken(); err == nil && name.String() == "apiVersion" && decoder.PeekKind() == '"' {
			if version, err := decoder.ReadToken(); err == nil {
				return path.Base(version.String())
			}
		}
		if decoder.SkipValue() != nil {
			break
		}
	}
	return ""
}
