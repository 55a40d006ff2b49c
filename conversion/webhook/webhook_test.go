package webhook_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	ctrlwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/webhook"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/jsontree"
	reviews "github.com/crdshift/crdshift/internal/review"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func newHandler() *webhook.Handler {
	return &webhook.Handler{Registry: must.Get(conversion.NewRegistry(apis.Kinds()...))}
}

func parse(text string) *jsontree.Value {
	return must.Get(jsontree.Parse(must.Get(yaml.YAMLToJSON([]byte(text)))))
}

// stored returns a v1beta1 object with status and managedFields.
func stored() *jsontree.Value {
	obj := parse(string(must.Get(os.ReadFile("testdata/stored.yaml"))))
	var fieldSet func(*jsontree.Value) *jsontree.Value
	fieldSet = func(v *jsontree.Value) *jsontree.Value {
		set := jsontree.NewObject()
		for _, m := range v.Members() {
			set = set.With("f:"+m.Name, fieldSet(m.Value))
		}
		return set
	}
	var entries []*jsontree.Value
	for _, part := range []string{"spec", "status"} {
		entry := parse(`{manager: ` + part + `-writer, operation: Update, apiVersion: sparkoperator.k8s.io/v1beta1, time: "2026-01-05T02:30:04Z", fieldsType: FieldsV1}`)
		entries = append(entries, entry.Set(jsontree.Keys("fieldsV1", "f:"+part), fieldSet(obj.Get(part))))
	}
	return obj.Set(jsontree.Keys("metadata", "managedFields"), jsontree.NewArray(entries...))
}

func review(reviewVersion, to string, objects ...*jsontree.Value) []byte {
	return parse(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/%s, kind: ConversionReview, request: {uid: u, desiredAPIVersion: sparkoperator.k8s.io/%s}}`, reviewVersion, to)).
		Set(jsontree.Keys("request", "objects"), jsontree.NewArray(objects...)).Append(nil)
}

func send(t testing.TB, h http.Handler, method string, body []byte) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, "/convert", bytes.NewReader(body)))
	return w
}

func post(t testing.TB, h http.Handler, body []byte) (answer apiextensionsv1.ConversionReview) {
	t.Helper()
	if w := send(t, h, http.MethodPost, body); w.Code != http.StatusOK || json.Unmarshal(w.Body.Bytes(), &answer) != nil || answer.Response == nil {
		t.Fatalf("status %d: %.300s", w.Code, w.Body)
	}
	return answer
}

func TestBothReviewVersionsAndMixedSources(t *testing.T) {
	current := parse(`{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, spec: {driver: {cores: 3}}}`)
	for _, version := range []string{"v1", "v1beta1"} {
		answer := post(t, newHandler(), review(version, "v1beta2", stored(), current))
		got := []string{answer.APIVersion, answer.Kind, string(answer.Response.UID), answer.Response.Result.Status}
		for _, obj := range answer.Response.ConvertedObjects {
			got = append(got, must.Get(jsontree.Parse(obj.Raw)).Get("spec").Get("driver").Get("cores").String())
		}
		if want := []string{"apiextensions.k8s.io/" + version, "ConversionReview", "u", "Success", "1", "3"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFiveThousandObjectsKeepTheirOrder(t *testing.T) {
	obj, objects := stored(), make([]*jsontree.Value, 5000)
	for i := range objects {
		objects[i] = obj.Set(jsontree.Keys("metadata", "name"), jsontree.NewString(fmt.Sprint("n", i)))
	}
	converted := post(t, newHandler(), review("v1", "v1beta2", objects...)).Response.ConvertedObjects
	if len(converted) != len(objects) {
		t.Fatalf("got %d objects", len(converted))
	}
	for i, obj := range converted {
		if !bytes.Contains(obj.Raw, fmt.Appendf(nil, `"name":"n%d"`, i)) || !bytes.Contains(obj.Raw, []byte(`"coreRequest":"500m"`)) {
			t.Fatalf("object %d is %s", i, obj.Raw)
		}
	}
}

func TestBadRequests(t *testing.T) {
	h := newHandler()
	for _, c := range []struct {
		method, body string
		status       int
	}{
		{http.MethodGet, "", http.StatusMethodNotAllowed},
		{http.MethodPost, "{", http.StatusBadRequest},
		{http.MethodPost, `{"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview"}`, http.StatusBadRequest},
		{http.MethodPost, string(review("v2", "v1beta2")), http.StatusBadRequest},
		{http.MethodPost, strings.Repeat(" ", reviews.MaxBytes+1), http.StatusRequestEntityTooLarge},
	} {
		if w := send(t, h, c.method, []byte(c.body)); w.Code != c.status {
			t.Errorf("%s %.60s: status %d, want %d", c.method, c.body, w.Code, c.status)
		}
	}
}

func TestFailuresAreToldToTheClientAndNotQuotedInTheLog(t *testing.T) {
	const contents = "org.example.Totals"
	for _, c := range []struct {
		to, message, logged string
		after               func(context.Context, reviews.Outcome, error) error
	}{
		{"v9", `"analytics/daily-totals"`, `name=daily-totals`, nil},
		{"v1beta2", contents, `name=daily-totals`, func(context.Context, reviews.Outcome, error) error { return fmt.Errorf("bad %s", contents) }},
		{"v1beta2", "panicked", "stack=", func(context.Context, reviews.Outcome, error) error { panic(contents) }},
	} {
		var log strings.Builder
		h := reviews.Reviewer{Catalog: (*catalog.Catalog)(newHandler().Registry), Log: slog.New(slog.NewTextHandler(&log, nil)), Converted: c.after}
		if result := post(t, http.HandlerFunc(h.Convert), review("v1", c.to, stored())).Response.Result; result.Status != "Failure" || !strings.Contains(result.Message, c.message) {
			t.Errorf("the result is %+v, want a failure with %s", result, c.message)
		}
		if !strings.Contains(log.String(), c.logged) || strings.Contains(log.String(), contents) {
			t.Errorf("the log must have %s, and nothing of the spec:\n%s", c.logged, &log)
		}
	}
}

// FuzzReview checks that any body gets a well-formed answer, and that what converts one way converts back and forth to the same.
func FuzzReview(f *testing.F) {
	f.Add(review("v1", "v1beta2", stored()))
	f.Add(review("v1beta1", "v1beta1", parse(`{apiVersion: sparkoperator.k8s.io/v1beta2, kind: ScheduledSparkApplication, metadata: {annotations: null},
		spec: {template: {driver: {cores: 1, coreRequest: 250m, env: [{name: a}]}, arguments: x}}}`)))
	f.Add(review("v1", "v1beta2", parse(`{apiVersion: sparkoperator.k8s.io/v1beta1, kind: SparkApplication, spec: {deps: {downloadTimeout: 1}, executor: {cores: 0.5}}}`)))
	h := newHandler()
	f.Fuzz(func(t *testing.T, body []byte) {
		w := send(t, h, http.MethodPost, body)
		if w.Code == http.StatusBadRequest {
			return
		}
		answer, err := jsontree.Parse(w.Body.Bytes())
		if err != nil || w.Code != http.StatusOK || bytes.Contains(w.Body.Bytes(), []byte("panicked")) && !bytes.Contains(body, []byte("panicked")) {
			t.Fatalf("status %d, %v: %s", w.Code, err, w.Body)
		}
		sent := must.Get(jsontree.Parse(body)).Get("request").Get("objects").Items()
		converted := answer.Get("response").Get("convertedObjects").Items()
		if answer.Get("response").Get("result").Get("status").Text() == "Success" && len(converted) != len(sent) {
			t.Fatalf("%d objects became %d", len(sent), len(converted))
		}
		for i, there := range converted {
			back := must.Get(h.Registry.Convert(there.Append(nil), sent[i].Get("apiVersion").Text()))
			again := must.Get(jsontree.Parse(must.Get(h.Registry.Convert(back, there.Get("apiVersion").Text()))))
			if !jsontree.Equal(again.With("metadata", nil), there.With("metadata", nil)) {
				t.Fatalf("a round trip changed\n%s\nto\n%s", there, again)
			}
		}
	})
}

func TestInAManagersWebhookServer(t *testing.T) {
	server := ctrlwebhook.NewServer(ctrlwebhook.Options{})
	server.Register("/convert", newHandler())
	if got := post(t, server.WebhookMux(), review("v1", "v1beta2", stored())).Response.ConvertedObjects; len(got) != 1 {
		t.Errorf("got %d objects", len(got))
	}
}
