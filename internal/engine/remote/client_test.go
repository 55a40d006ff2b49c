package remote_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/engine/remote"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/testkit/stubhook"
)

const v2 = "example.org/v2"

func parse(text string) *jsontree.Value { return must.Get(jsontree.Parse([]byte(text))) }

func widgets(count int) (objects []*jsontree.Value) {
	for i := range count {
		objects = append(objects, parse(fmt.Sprintf(`{"apiVersion":"example.org/v1","kind":"Widget","metadata":{"name":"w%d"},"spec":{"size":%[1]d}}`, i)))
	}
	return objects
}

func connect(t *testing.T, handler http.Handler) *remote.Client {
	server := stubhook.Serve(t, handler)
	return must.Get(remote.NewClient(remote.Endpoint{URL: server.URL, CA: server.CA}))
}

// setting returns a webhook that sets a field of its reply, or removes it for "".
func setting(field, value string) stubhook.Handler {
	return stubhook.Handler{Tamper: func(reply *jsontree.Value) *jsontree.Value {
		path := must.Get(jsontree.ParsePattern(field)).WithItems(jsontree.Index(0))
		if value == "" {
			return reply.Set(path, nil)
		}
		return reply.Set(path, parse(value))
	}}
}

func reversing() stubhook.Handler {
	return stubhook.Handler{Tamper: func(reply *jsontree.Value) *jsontree.Value {
		slices.Reverse(reply.Get("response").Get("convertedObjects").Items())
		return reply
	}}
}

func TestBadReplies(t *testing.T) {
	const first = "response.convertedObjects[*]"
	for want, handler := range map[string]http.Handler{
		"is not a ConversionReview": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }),
		"more than 2000000 values": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"response":{"convertedObjects":[`+strings.Repeat("0,", 15_000_000)+`0]}}`)
		}),
		"its apiVersion and kind":      setting("kind", ""),
		"has no response":              setting("response", ""),
		"response.uid":                 setting("response.uid", `"other"`),
		"has 1 objects":                setting(first, ""),
		"another order":                reversing(),
		`apiVersion "example.org/v1"`:  setting(first+".apiVersion", `"example.org/v1"`),
		`kind "Gadget"`:                setting(first+".kind", `"Gadget"`),
		`metadata.name "x"`:            setting(first+".metadata.name", `"x"`),
		`metadata.namespace "x"`:       setting(first+".metadata.namespace", `"x"`),
		`metadata.uid "x"`:             setting(first+".metadata.uid", `"x"`),
		"no metadata":                  setting(first, `null`),
		"metadata.labels is not a map": setting(first+".metadata.labels", `[]`),
		"[a] is not a string":          setting(first+".metadata.annotations.a", `1`),
		"a valid label":                setting(first+".metadata.labels.a", `"?"`),
		"262144 bytes":                 setting(first+".metadata.annotations.a", `"`+strings.Repeat("x", 256<<10)+`"`),
	} {
		results, err := connect(t, handler).ConvertAll(t.Context(), widgets(2), v2)
		if !errors.As(err, new(*remote.BadReply)) || !strings.Contains(err.Error(), want) || results[1].Object != nil || results[1].Err == nil {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestOnlyLabelsAndAnnotationsOfMetadataCanChange(t *testing.T) {
	client := connect(t, setting("response.convertedObjects[*].metadata", `{"name":"w","uid":"u","generation":9,"creationTimestamp":null,"labels":null,"annotations":{"a":"b"}}`))
	got := must.Get(client.Convert(t.Context(), parse(`{"apiVersion":"example.org/v1","kind":"Widget","metadata":{"name":"w","uid":"u","finalizers":["f"],"labels":{"l":"m"}}}`), v2))
	if want := parse(`{"name":"w","uid":"u","finalizers":["f"],"annotations":{"a":"b"}}`); !jsontree.Equal(got.Get("metadata"), want) {
		t.Errorf("got %s", got)
	}
}

func TestAReviewOfV1beta1NeedsNoUID(t *testing.T) {
	server := stubhook.Serve(t, setting("response.uid", ""))
	client := must.Get(remote.NewClient(remote.Endpoint{URL: server.URL, CA: server.CA, ReviewVersions: []string{"v9", "v1beta1", "v1"}}))
	if _, err := client.Review(t.Context(), widgets(1), v2); err != nil {
		t.Error(err)
	}
}

func TestBatchesKeepToTheLimits(t *testing.T) {
	large := widgets(4)
	for i := range large {
		large[i] = large[i].With("spec", jsontree.NewString(strings.Repeat("x", 1<<20)))
	}
	for name, test := range map[string]struct {
		objects []*jsontree.Value
		want    []int
	}{
		"count":           {widgets(250), []int{100, 100, 50}},
		"size":            {large, []int{2, 2}},
		"one identity":    {append(widgets(3), widgets(2)...), []int{3, 2}},
		"two kinds":       {append(widgets(2), widgets(3)[2].With("kind", jsontree.NewString("Gadget"))), []int{2, 1}},
		"already desired": {append(widgets(2), widgets(3)[2].With("apiVersion", jsontree.NewString(v2))), []int{2}},
	} {
		var sizes []int
		client := connect(t, stubhook.Handler{Observe: func(objects []*jsontree.Value) { sizes = append(sizes, len(objects)) }})
		for i, result := range must.Get(client.ConvertAll(t.Context(), test.objects, v2)) {
			if !jsontree.Equal(result.Object, test.objects[i].With("apiVersion", jsontree.NewString(v2))) {
				t.Errorf("%s: object %d is %s", name, i, result.Object.Brief())
			}
		}
		if !slices.Equal(sizes, test.want) {
			t.Errorf("%s: the reviews had %v objects, want %v", name, sizes, test.want)
		}
	}
}

func TestARefusalIsNarrowed(t *testing.T) {
	for want, fail := range map[string]func() error{
		"too big":               func() error { return errors.New("too big") },
		"closed the connection": func() error { panic("nil pointer") },
	} {
		client := connect(t, stubhook.Handler{Convert: func(obj *jsontree.Value, _ string) (*jsontree.Value, error) {
			if size, _ := obj.Get("spec").Get("size").Int(); size == 13 {
				return obj, fail()
			}
			return obj, nil
		}})
		for i, result := range must.Get(client.ConvertAll(t.Context(), widgets(20), v2)) {
			refusal, refused := errors.AsType[*remote.Refusal](result.Err)
			if refused != (i == 13) || refused == (result.Object != nil) || refused && !strings.Contains(refusal.Message, want) {
				t.Errorf("%s: object %d gave %v", want, i, result)
			}
		}
	}
}

func TestConcurrentCallersShareReviews(t *testing.T) {
	var reviews atomic.Int32
	var started, done sync.WaitGroup
	objects := widgets(200)
	started.Add(len(objects))
	client := connect(t, stubhook.Handler{Observe: func([]*jsontree.Value) {
		reviews.Add(1)
		started.Wait()
	}})
	for _, obj := range objects {
		done.Go(func() {
			started.Done()
			if got, err := client.Convert(t.Context(), obj, v2); err != nil || !jsontree.Equal(got.Get("spec"), obj.Get("spec")) {
				t.Errorf("%s gave %s, %v", obj, got, err)
			}
		})
	}
	if done.Wait(); reviews.Load() > 20 {
		t.Errorf("%d objects took %d reviews", len(objects), reviews.Load())
	}
}

func TestASlowWebhookGetsOneObjectAtATime(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	defer close(release)
	server := stubhook.Serve(t, stubhook.Handler{Observe: func(objects []*jsontree.Value) {
		if len(objects) > 1 {
			<-release
		}
	}})
	client := must.Get(remote.NewClient(remote.Endpoint{URL: server.URL, CA: server.CA, Timeout: 2 * time.Second}))
	if results, err := client.ConvertAll(t.Context(), widgets(3), v2); err != nil || results[2].Object == nil {
		t.Errorf("got %v, %v", results, err)
	}
}

func TestAWebhookOutOfReach(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	defer close(release)
	sound := stubhook.Serve(t, stubhook.Handler{})
	hung := stubhook.Serve(t, stubhook.Handler{Observe: func([]*jsontree.Value) { <-release }})
	plain := httptest.NewServer(stubhook.Handler{})
	defer plain.Close()
	moved := stubhook.Serve(t, http.RedirectHandler(plain.URL, http.StatusTemporaryRedirect))
	dead := stubhook.Serve(t, stubhook.Handler{})
	dead.Stop()
	for want, endpoint := range map[string]remote.Endpoint{
		"connection refused":        {URL: dead.URL, CA: dead.CA},
		"did not reply within 50ms": {URL: hung.URL, CA: hung.CA, Timeout: 50 * time.Millisecond},
		"not from a trusted CA":     {URL: sound.URL},
		"for another name":          {URL: sound.URL, CA: sound.CA, ServerName: "other.svc"},
		"check the URL's path":      {URL: sound.URL + "s", CA: sound.CA},
		"does not speak TLS":        {URL: strings.Replace(plain.URL, "http", "https", 1)},
		"HTTP 307":                  {URL: moved.URL, CA: moved.CA},
	} {
		_, err := must.Get(remote.NewClient(endpoint)).ConvertAll(t.Context(), widgets(2), v2)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), endpoint.URL) {
			t.Errorf("want %s, got %v", want, err)
		}
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := connect(t, stubhook.Handler{}).Convert(ended, widgets(1)[0], v2); !errors.Is(err, context.Canceled) {
		t.Errorf("after the context's end: %v", err)
	}
}

func TestEndpointsThatNoCRDCouldName(t *testing.T) {
	for _, endpoint := range []remote.Endpoint{
		{URL: "http://localhost/convert"}, {URL: "localhost:9443"}, {URL: "https:///convert"}, {URL: "https://me:secret@localhost/"},
		{URL: "https://localhost/?token=secret"}, {URL: "https://localhost/#"},
		{URL: "https://localhost/", CA: []byte("LS0tLS1CRUdJTg==")}, {URL: "https://localhost/", ReviewVersions: []string{"v2"}},
	} {
		if _, err := remote.NewClient(endpoint); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: %v", endpoint, err)
		}
	}
}

func TestWhatTheAPIServerAccepts(t *testing.T) {
	target := stubhook.Serve(t, stubhook.Handler{})
	for name, handler := range map[string]http.Handler{
		"a redirect": http.RedirectHandler(target.URL, http.StatusTemporaryRedirect),
		"a reply in YAML": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			reply := httptest.NewRecorder()
			stubhook.Handler{}.ServeHTTP(reply, r)
			must.Get(w.Write(must.Get(yaml.JSONToYAML(reply.Body.Bytes()))))
		}),
		"a need for a uid": stubhook.Handler{Convert: func(obj *jsontree.Value, _ string) (*jsontree.Value, error) {
			if obj.Get("metadata").Get("uid") == nil {
				return obj, errors.New("no uid")
			}
			return obj, nil
		}},
	} {
		sent := widgets(2)
		if got, err := connect(t, handler).Review(t.Context(), sent, v2); err != nil || !jsontree.Equal(got[1], sent[1].With("apiVersion", jsontree.NewString(v2))) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestRefusalsThatCrdshiftWords(t *testing.T) {
	for want, convert := range map[string]func(*jsontree.Value, string) (*jsontree.Value, error){
		"3000000 bytes in all": func(obj *jsontree.Value, _ string) (*jsontree.Value, error) {
			return obj, errors.New(strings.Repeat("x", 3e6))
		},
		"the object's uid": func(obj *jsontree.Value, _ string) (*jsontree.Value, error) { //nolint:unparam // the handler's signature
			return obj.With("spec", obj.Get("metadata").Get("uid")), nil
		},
	} {
		_, err := connect(t, stubhook.Handler{Convert: convert}).Convert(t.Context(), widgets(1)[0], v2)
		if !errors.As(err, new(*remote.Refusal)) || !strings.Contains(err.Error(), want) || len(err.Error()) > 2000 {
			t.Errorf("want %s, got %.2000v", want, err)
		}
	}
}
