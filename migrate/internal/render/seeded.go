package render

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"text/template"
	"time"
)

// seededFunctions replaces each of Helm's functions whose result is not the same in every run. Two renders that
// make the same calls then agree, and one in which an edit has copied a call does not.
func seededFunctions() template.FuncMap {
	random := rand.New(rand.NewPCG(1, 1))
	from := func(alphabet string) func(int) string {
		return func(length int) string {
			text := make([]byte, max(length, 0))
			for i := range text {
				text[i] = alphabet[random.IntN(len(alphabet))]
			}
			return string(text)
		}
	}
	letters := from("abcdefghijklmnopqrstuvwxyz")
	secret := func(...any) string { return letters(32) }
	type certificate struct{ Cert, Key string }
	newCertificate := func(...any) certificate { return certificate{secret(), secret()} }

	functions := template.FuncMap{
		"randNumeric": from("0123456789"),
		"randInt":     func(least, most int) int { return least + random.IntN(most-least) },
		"uuidv4":      func() string { return fmt.Sprintf("%08x-0000-4000-8000-000000000000", random.Uint32()) },
		"shuffle":     func(text string) string { return letters(len(text)) },
		"now":         func() time.Time { return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) },
		"keys": func(dictionaries ...map[string]any) (keys []string) {
			for _, d := range dictionaries {
				keys = append(keys, slices.Sorted(maps.Keys(d))...)
			}
			return keys
		},
		"values": func(dictionary map[string]any) (values []any) {
			for _, key := range slices.Sorted(maps.Keys(dictionary)) {
				values = append(values, dictionary[key])
			}
			return values
		},
	}
	for _, name := range []string{"randAlpha", "randAlphaNum", "randAscii", "randBytes"} {
		functions[name] = letters
	}
	for _, name := range []string{"genPrivateKey", "bcrypt", "htpasswd", "encryptAES"} {
		functions[name] = secret
	}
	for _, name := range []string{"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey"} {
		functions[name] = newCertificate
	}
	return functions
}
