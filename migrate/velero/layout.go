package velero

import (
	"archive/tar"
	"context"
	"fmt"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/runner"
	"github.com/crdshift/crdshift/migrate/internal/stored"
)

// setAside is a folder in which Velero does not look.
const setAside = "replaced"

// rewrite is an entry as a [runner.Batch] that goes into the new archive.
type rewrite struct {
	*file
	converter *converter
	// kept is the name under which the entry's own bytes are written, or "".
	kept string
	// converted has the names under which its converted object is.
	converted []string
	// duplicate says that another entry has the same object, and is the one to report on.
	duplicate bool
	// collides says that the object moves to another group, which has a different object of its name.
	collides bool
}

// prepare decides what becomes of an entry.
func (c *converter) prepare(f *file) *rewrite {
	f.data = c.draft.apply(f.entry, f.data)
	r := &rewrite{file: f, converter: c}
	k := c.kinds[f.resource]
	if k == nil {
		// Velero takes every folder for a version that it could restore, and writes none that is empty.
		parts := strings.Split(path.Clean(f.header.Name), "/")
		if f.header.Typeflag != tar.TypeDir || len(parts) <= 2 || c.kinds[parts[1]] == nil {
			r.kept = f.header.Name
		}
		return r
	}
	best, target := c.route(f.entry, k)
	moved := f.entry
	if own := c.heads[f.in("")]; own.gvk.Kind != "" && own.gvk.Group != target.Group {
		moved.resource = schema.GroupResource{Group: target.Group, Resource: schema.ParseGroupResource(f.resource).Resource}.String()
		other, exists := c.heads[moved.in("")]
		if exists && other.uid == own.uid && own.uid != "" { // Kubernetes served the same object in both groups
			r.kept = path.Join(setAside, f.header.Name)
			return r
		}
		r.collides = exists
	}
	r.place(moved, best, target.Version)
	if r.converted != nil {
		f.kind = k
	}
	return r
}

// route returns the folder of the copy to convert, and the version that it ends in.
func (c *converter) route(e entry, k *engine.Kind) (best string, target schema.GroupVersion) {
	goal := c.target[k.GroupKind]
	own := c.heads[e.in("")].gvk.GroupVersion()
	version := goal.Version
	if !own.Empty() {
		version = stored.Destination(goal, k.VersionName(own.String()))
	}
	best = c.bestFolder(e, version, c.values)
	if best != c.preferredFolder(e) {
		version = stored.Destination(goal, k.VersionName(path.Join(own.Group, best)))
	}
	return best, schema.FromAPIVersionAndKind(k.APIVersion(version), "").GroupVersion()
}

// place names the entry in the new archive. moved is the entry in the resource that its object ends in.
func (r *rewrite) place(moved entry, best, target string) {
	newPreferred := moved.in(target + preferred).String()
	switch usesPreferred := best == r.archive.preferredFolder(r.entry); {
	case usesPreferred && r.folder == "":
		r.converted = []string{moved.String()}
	case usesPreferred && r.folder == best:
		r.converted = []string{newPreferred}
		r.duplicate = r.isDuplicate()
	case r.folder == "":
	case r.folder == best:
		r.converted = []string{newPreferred, moved.in("").String()}
		if r.version() != target && moved == r.entry {
			r.kept = r.header.Name
		}
	case r.version() == target, moved != r.entry:
		r.kept = path.Join(setAside, r.header.Name)
	case r.folder != r.version():
		r.kept = r.in(r.version()).String()
	default:
		r.kept = r.header.Name
	}
}

func (r *rewrite) Read(ctx context.Context, task runner.Task) {
	r.file.Read(ctx, task)
	if r.collides && r.kind != nil {
		r.result = runner.Result{Findings: []kube.Finding{kube.NewFinding(finding.Error, finding.ManualStep, nil,
			fmt.Sprintf("the object moves to the group %s, where the backup has another %s of the same name", r.kind.Group, r.kind.Kind),
			"delete one of the two in the cluster, and take the backup again")}}
	}
}

// countSkipped counts an object that the target is not about, and reports whether the entry is one.
func (r *rewrite) countSkipped(report *finding.Report) bool {
	skipped := r.archive.isMain(r.entry) && r.converter.kinds[r.resource] == nil
	if skipped {
		report.Skip(r.resource)
	}
	return skipped
}

func (r *rewrite) Write(_ context.Context, report *finding.Report) error {
	c := r.converter
	if r.countSkipped(report) {
		c.reportSkipped(report, r.entry)
	}
	if r.kept != "" {
		if err := c.write(*r.header, r.kept, r.data); err != nil {
			return err
		}
	}
	if r.kind == nil {
		return nil
	}
	out := r.result.Object
	if (!r.duplicate || out == nil) && !c.failed[r.in("")] { // of two copies, only one may be broken
		r.report(report)
	}
	if out == nil {
		c.failed[r.in("")] = true
		c.blocked = true
		return nil
	}
	c.current = c.current || c.target[r.kind.GroupKind].Keeps(r.kind.VersionOf(out))
	header, data := *r.header, r.data
	if out != r.value {
		header, data = asConverted(header), out.AppendCanonical(nil)
	}
	if isOtherCopy := r.folder != "" && !r.archive.isMain(r.entry); !r.duplicate && (out != r.value || isOtherCopy) {
		report.Summary.Converted++
		c.changed = true
		c.warnOfCRD(report, r.kind, kube.Version(out))
	}
	for _, name := range r.converted {
		if err := c.write(header, name, data); err != nil {
			return err
		}
	}
	return nil
}
