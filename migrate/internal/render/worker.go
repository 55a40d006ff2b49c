package render

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
)

// workerVariable is set in a worker's environment.
const workerVariable = "CRDSHIFT_RENDER_WORKER"

// Any program that can convert files must be able to act as its own worker, and only init runs without that program's help.
func init() { //nolint:gochecknoinits // as above
	if os.Getenv(workerVariable) != "" {
		serve(os.Stdin, os.Stdout)
	}
}

// serve answers requests until the pool has gone. It never returns.
func serve(stdin io.Reader, stdout io.Writer) {
	os.Stdout = os.Stderr // so that nothing which a library prints gets among the replies
	http.DefaultTransport = offline{}
	jsonpatch.AccumulatedCopySizeLimit = CopyLimit
	debug.SetMaxStack(memoryLimit / 2)
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(memoryLimit / 2)
	go exitAtMemoryLimit()

	// Requests are read on the side, so that a worker ends with its pool even in the middle of an endless template.
	requests := make(chan request)
	go func() {
		for decoder := gob.NewDecoder(stdin); ; {
			var r request
			if decoder.Decode(&r) != nil {
				os.Exit(0)
			}
			requests <- r
		}
	}()
	for replies := gob.NewEncoder(stdout); ; {
		if replies.Encode(answer(<-requests)) != nil {
			os.Exit(0)
		}
	}
}

func answer(r request) []Output {
	if r.Kustomization != nil {
		return []Output{outputOf(r.Kustomization.build)}
	}
	return r.Chart.template()
}

// outputOf runs one render. Both libraries panic on some input.
func outputOf(render func() ([]Document, error)) (out Output) {
	defer func() {
		if cause := recover(); cause != nil {
			out = Output{Failure: fmt.Sprint(cause)}
		}
	}()
	documents, err := render()
	size := 0
	for _, d := range documents {
		size += len(d.Text)
	}
	switch {
	case err != nil:
		return Output{Failure: err.Error()}
	case size > outputLimit:
		return Output{Failure: fmt.Sprintf("its output is larger than %d MiB", outputLimit>>20)}
	}
	return Output{Documents: documents}
}

func exitAtMemoryLimit() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		metrics.Read(samples)
		if samples[0].Value.Uint64()-samples[1].Value.Uint64() > memoryLimit {
			os.Exit(1)
		}
	}
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("remote files are not fetched")
}
