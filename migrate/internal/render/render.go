// Package render runs the real kustomize and Helm on a repository, with some of its files replaced in memory.
//
// It does so in worker processes, which are the running program itself. kustomize fetches any path that is a URL, runs git,
// and keeps global state, and a template can loop for ever, so filtering their input would not be enough. A worker has an
// empty PATH, an HTTP transport that refuses everything, and limits on its time and memory. It writes nothing.
package render

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// The limits on one render.
const (
	DefaultTimeLimit = 30 * time.Second
	memoryLimit      = 400 << 20
	outputLimit      = 64 << 20
	// CopyLimit is how many bytes the copy operations of one JSON patch may add. Each can double its object.
	CopyLimit = 256 << 10
)

// ErrLimit is in the chain of the error of a render that took too long, or too much memory.
var ErrLimit = errors.New("it exceeds the limit")

// Files has the text of some files by their absolute paths. They stand in for those on disk, and need not exist there.
type Files map[string]string

// Kustomization is a folder for kustomize to build. Plugins and helmCharts are off.
type Kustomization struct {
	Dir   string
	Files Files
}

// Chart is a folder or an archive for Helm to render. lookup, DNS and values schemas are off, and required and fail
// do not stop it. Its clock is fixed, and each random function gives a seeded value that differs at each call.
type Chart struct {
	Path  string
	Files Files
	// Libraries are charts from elsewhere that stand in for missing dependencies. They give only their named templates and values.
	Libraries []string
	// KubeVersion is like 1.32, or "" for Helm's default.
	KubeVersion string
	// Served is added to Helm's default APIVersions, and Removed is taken from them.
	Served, Removed []string
	// Releases each get an [Output].
	Releases []Release
}

// Revision is that of every release, and the major number of every chart's version and appVersion. A
// field that shows it changes from one upgrade to the next.
const Revision = 98765

// Release is one way to install a chart.
type Release struct {
	// Values is YAML or JSON.
	Values string
	// Served is added to the chart's.
	Served []string
}

// Output is what one render gives.
type Output struct {
	Documents []Document
	// Failure is kustomize's or Helm's first error, or "".
	Failure string
	// Broken has Helm's error for each template that had to be left out for the others to render.
	Broken map[string]string
}

// IsFailed reports whether nothing at all was rendered.
func (o Output) IsFailed() bool { return o.Failure != "" && len(o.Broken) == 0 }

// Document is an object as JSON from kustomize, or all the text of one template from Helm.
type Document struct {
	// Template is a path in the chart, with slashes.
	Template string
	Text     string
}

type request struct {
	Kustomization *Kustomization
	Chart         *Chart
}

// Pool starts workers as they are needed, one for each core at most. It is safe for concurrent use.
type Pool struct {
	timeLimit time.Duration
	// idle has a place for each worker. A nil stands for one that has not been started.
	idle chan *worker
}

// NewPool returns a pool, which must be closed.
func NewPool(timeLimit time.Duration) *Pool {
	const mostWorkers = 4 // since each may take memoryLimit
	p := &Pool{timeLimit: timeLimit, idle: make(chan *worker, min(runtime.GOMAXPROCS(0), mostWorkers))}
	for range cap(p.idle) {
		p.idle <- nil
	}
	return p
}

// Close waits for the renders that are under way, and ends the workers.
func (p *Pool) Close() {
	for range cap(p.idle) {
		(<-p.idle).stop()
	}
}

// Build returns the objects of a kustomization, or why there are none.
func (p *Pool) Build(ctx context.Context, k Kustomization) ([]Document, error) {
	outputs, err := p.ask(ctx, request{Kustomization: &k})
	switch {
	case err != nil:
		return nil, err
	case outputs[0].Failure != "":
		return nil, errors.New(outputs[0].Failure)
	}
	return outputs[0].Documents, nil
}

// Template returns an output for each of a chart's releases.
func (p *Pool) Template(ctx context.Context, c Chart) ([]Output, error) {
	return p.ask(ctx, request{Chart: &c})
}

func (p *Pool) ask(ctx context.Context, r request) (outputs []Output, err error) {
	w := <-p.idle
	defer func() { p.idle <- w }()
	if w == nil {
		if w, err = startWorker(); err != nil {
			w = nil
			return nil, fmt.Errorf("starting the renderer: %w", err)
		}
	}
	limited, cancel := context.WithTimeout(ctx, p.timeLimit)
	defer cancel()
	process := w.Process
	keep := context.AfterFunc(limited, func() { _ = process.Kill() }) // it may have ended already
	if err = w.requests.Encode(r); err == nil {
		err = w.replies.Decode(&outputs)
	}
	if keep() && err == nil {
		return outputs, nil
	}
	w.stop()
	w = nil
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, fmt.Errorf("%w of %s", ErrLimit, p.timeLimit)
	}
	return nil, fmt.Errorf("%w of %d MiB of memory", ErrLimit, memoryLimit>>20)
}

// worker is the pool's end of a process that runs [serve].
type worker struct {
	*exec.Cmd
	stdin    io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
}

func startWorker() (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self) //nolint:noctx // it outlives any one request, and Close ends it
	cmd.Env = []string{workerVariable + "=1", "PATH="}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &worker{Cmd: cmd, stdin: stdin, requests: gob.NewEncoder(stdin), replies: gob.NewDecoder(stdout)}, cmd.Start()
}

func (w *worker) stop() {
	if w == nil || w.Process == nil {
		return
	}
	_ = w.stdin.Close()
	_ = w.Process.Kill() // it has nothing to save
	_ = w.Wait()
}
