package remote

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// The limits of a reply, which are far more than the objects of one review can grow to.
const (
	maxReplyBytes  = 64 << 20
	maxReplyValues = 2_000_000
	maxYAMLBytes   = 8 << 20
)

// parseReply reads JSON or, as the API server also does, YAML. Each object is left
// to be parsed on its own, so that one which is kept does not keep the others' text.
func parseReply(data []byte) (*jsontree.Value, error) {
	text := data
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		if len(data) > maxYAMLBytes {
			return nil, badReply("", "it is not JSON, and is larger than %d MiB, which is the limit for YAML", maxYAMLBytes>>20)
		}
		text, _ = yaml.YAMLToJSON(data) // which leaves nothing to parse if it fails
	}
	if hasTooManyValues(text) {
		return nil, badReply("", "it has more than %d values", maxReplyValues)
	}
	reply, err := jsontree.ParseExcept(text, jsontree.Keys("response", "convertedObjects").Child(jsontree.Any()))
	if err != nil || reply.Kind() != jsontree.Object {
		return nil, badReply("", "it is not a ConversionReview in JSON or YAML, and starts with %.60q", data)
	}
	return reply, nil
}

// hasTooManyValues builds no tree, which takes a hundred times the size of a text like [0,0,0].
func hasTooManyValues(text []byte) bool {
	if len(text) < 2*maxReplyValues {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for values := 0; values <= maxReplyValues; {
		token, err := decoder.ReadToken()
		if err != nil {
			return false // at its end, or at a fault that the parser reports
		}
		if token.Kind() != '}' && token.Kind() != ']' {
			values++
		}
	}
	return true
}
