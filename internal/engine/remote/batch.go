package remote

import (
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// The limits of one review. An object that is larger goes alone.
const (
	// MaxObjects leaves a webhook 300 ms for each.
	MaxObjects = 100
	// maxBytes is the most that the API server takes in one request, and so what any webhook must.
	maxBytes = 3 << 20
)

// Result is what became of one object: it is converted, or there is an error.
type Result struct {
	Object *jsontree.Value
	Err    error
}

// ConvertAll converts objects to an apiVersion, in as few reviews as the limits allow, and returns a result for each.
//
// A refusal is narrowed to the objects at fault, and the others are converted. Any other
// error ends the work: it is returned, and is also the result of each object that is left.
// No review holds two objects of one identity, so a reply in the wrong order never passes.
func (c *Client) ConvertAll(ctx context.Context, objects []*jsontree.Value, apiVersion string) ([]Result, error) {
	results := make([]Result, len(objects))
	var waiting []job
	for i, obj := range objects {
		if obj.Get("apiVersion").Text() == apiVersion {
			results[i].Object = obj // the API server would not send it
		} else {
			waiting = append(waiting, job{obj, len(obj.Append(nil)), &results[i]})
		}
	}
	var err error
	for len(waiting) > 0 && err == nil {
		var batch []job
		batch, waiting = nextBatch(waiting)
		err = c.send(ctx, batch, apiVersion)
	}
	for i := range results {
		if results[i] == (Result{}) {
			results[i].Err = err
		}
	}
	return results, err
}

type job struct {
	object *jsontree.Value
	bytes  int
	result *Result
}

// nextBatch takes the first job, and as many others of its type as can go with it.
func nextBatch(jobs []job) (batch, rest []job) {
	first := kube.Type(jobs[0].object)
	taken := map[identity]bool{}
	size := 0
	for i, j := range jobs {
		if len(batch) == MaxObjects || (i > 0 && size+j.bytes > maxBytes) {
			return batch, append(rest, jobs[i:]...)
		}
		if id := identityOf(j.object); taken[id] || kube.Type(j.object) != first {
			rest = append(rest, j)
		} else {
			taken[id] = true
			size += j.bytes
			batch = append(batch, j)
		}
	}
	return batch, rest
}

// send fills in the results of one batch, which it halves for as long as it is rejected.
func (c *Client) send(ctx context.Context, batch []job, apiVersion string) error {
	if len(batch) > 1 && c.slow.Load() {
		return c.sendParts(ctx, batch, 1, apiVersion)
	}
	objects := make([]*jsontree.Value, len(batch))
	for i, j := range batch {
		objects[i] = j.object
	}
	converted, err := c.Review(ctx, objects, apiVersion)
	switch refused := errors.As(err, new(*Refusal)); {
	case refused && len(batch) == 1:
		batch[0].result.Err = err
		return nil
	case refused:
		return c.sendParts(ctx, batch, (len(batch)+1)/2, apiVersion)
	case errors.Is(err, errNoReply) && len(batch) > 1: // it may still be quick enough for the API server, which sends one at a time
		c.slow.Store(true)
		return c.sendParts(ctx, batch, 1, apiVersion)
	}
	for i, obj := range converted {
		batch[i].result.Object = obj
	}
	return err
}

func (c *Client) sendParts(ctx context.Context, batch []job, size int, apiVersion string) error {
	for part := range slices.Chunk(batch, size) {
		if err := c.send(ctx, part, apiVersion); err != nil {
			return err
		}
	}
	return nil
}

// Convert is [Client.ConvertAll] for one object. Those that are asked for while a review is under
// way go together in the next, so many goroutines make few reviews. They should share one ctx.
func (c *Client) Convert(ctx context.Context, obj *jsontree.Value, apiVersion string) (*jsontree.Value, error) {
	q := c.queues.of(route{kube.Type(obj), apiVersion})
	g, place := q.join(obj)
	g.once.Do(func() {
		q.turn.Lock()
		defer q.turn.Unlock()
		g.results, _ = c.ConvertAll(ctx, q.close(), apiVersion) // each result has the error too
	})
	return g.results[place].Object, g.results[place].Err
}

type route struct {
	from schema.GroupVersionKind
	to   string
}

type queues struct{ byRoute sync.Map }

func (all *queues) of(r route) *queue {
	q, _ := all.byRoute.LoadOrStore(r, &queue{})
	return q.(*queue)
}

// queue gathers the objects of one route into groups, which it sends one after the other.
type queue struct {
	turn sync.Mutex // held by the group that is under way
	lock sync.Mutex
	open *group
}

type group struct {
	objects []*jsontree.Value
	once    sync.Once
	results []Result
}

func (q *queue) join(obj *jsontree.Value) (g *group, place int) {
	q.lock.Lock()
	defer q.lock.Unlock()
	if q.open == nil {
		q.open = &group{}
	}
	q.open.objects = append(q.open.objects, obj)
	return q.open, len(q.open.objects) - 1
}

// close returns the objects of the open group, which then takes no more.
func (q *queue) close() []*jsontree.Value {
	q.lock.Lock()
	defer q.lock.Unlock()
	objects := q.open.objects
	q.open = nil
	return objects
}
