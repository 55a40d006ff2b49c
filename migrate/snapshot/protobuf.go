package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// protobufPrefix starts the value of a built-in kind.
const protobufPrefix = "k8s\x00"

var errProtobuf = errors.New("the stored value is not valid protobuf") // with nothing of its contents

// decodeAny is [decode] for a value of any kind. Every kind has its metadata in the same
// place, so that can be read even in a version that this program has never heard of.
func decodeAny(value []byte, depth upgrade.Depth) (*jsontree.Value, error) {
	data, isProtobuf := bytes.CutPrefix(value, []byte(protobufPrefix))
	if !isProtobuf {
		return decode(value)
	}
	var envelope runtime.Unknown
	if envelope.Unmarshal(data) != nil {
		return nil, errProtobuf
	}
	typed, err := newMessage(&envelope, depth)
	if err != nil {
		return nil, err
	}
	if typed.Unmarshal(envelope.Raw) != nil {
		return nil, errProtobuf
	}
	typed.GetObjectKind().SetGroupVersionKind(envelope.GroupVersionKind())
	data, err = json.Marshal(typed)
	if err != nil {
		return nil, errProtobuf
	}
	return jsontree.Parse(data)
}

// message is a built-in kind's Go type.
type message interface {
	runtime.Object
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

func newMessage(envelope *runtime.Unknown, depth upgrade.Depth) (message, error) {
	if depth == upgrade.Metadata {
		return &metav1.PartialObjectMetadata{}, nil
	}
	obj, _ := scheme.Scheme.New(envelope.GroupVersionKind())
	typed, known := obj.(message)
	if !known {
		return nil, fmt.Errorf("this build of crdshift cannot decode %s %s", envelope.APIVersion, envelope.Kind)
	}
	return typed, nil
}

// encodeAny is the reverse of [decodeAny], in the encoding of an old value. With the depth Metadata the
// rest of the old value is kept byte for byte, since it may have fields that this program's types lack.
func encodeAny(obj *jsontree.Value, old []byte, depth upgrade.Depth) ([]byte, error) {
	data, isProtobuf := bytes.CutPrefix(old, []byte(protobufPrefix))
	if !isProtobuf {
		return encode(obj, old)
	}
	var envelope runtime.Unknown
	if envelope.Unmarshal(data) != nil {
		return nil, errProtobuf
	}
	typed, err := newMessage(&envelope, depth)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(obj.Append(nil), typed); err != nil {
		return nil, err
	}
	raw, err := typed.Marshal()
	if err != nil {
		return nil, err
	}
	if depth == upgrade.Metadata {
		const metadataField = 1
		number, _, length := protowire.ConsumeField(envelope.Raw)
		if length < 0 || number != metadataField {
			return nil, errProtobuf
		}
		raw = slices.Concat(raw, envelope.Raw[length:])
	}
	envelope.Raw = raw
	data, err = envelope.Marshal()
	return append([]byte(protobufPrefix), data...), err
}
