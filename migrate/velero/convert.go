package velero

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/atomicfile"
	"github.com/crdshift/crdshift/migrate/internal/runner"
	"github.com/crdshift/crdshift/migrate/internal/stored"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

var errUnconverted = errors.New("the backup cannot be converted")

// Convert writes a new archive, readable by its owner only, with each object that the registry can convert in a version:
// v1, example.org/v1, or "" for the registry's target, which by default is each kind's newest version. If the target is a
// release, ownerReferences and Helm releases are converted too. All other entries stay byte for byte.
//
// If one object cannot be converted, or if the target leads nowhere, that is an error finding and nothing is written.
func (a *Archive) Convert(ctx context.Context, registry *conversion.Registry, version, out string) (*finding.Report, error) {
	c, err := a.newConverter(ctx, registry, version)
	if err != nil {
		return nil, err
	}
	report := &finding.Report{}
	if hasRelease(c.catalog) {
		if err := c.moveReferences(ctx, report); err != nil {
			return nil, err
		}
	}
	err = atomicfile.Create(out, func(file *os.File) error {
		zipped := gzip.NewWriter(file)
		c.out = tar.NewWriter(zipped)
		return errors.Join(c.run(ctx, report), c.out.Close(), zipped.Close())
	})
	switch {
	case errors.Is(err, errUnconverted):
		report.Summary.Converted = 0
		report.Summary.Unconverted = []string{a.path}
	case err != nil:
		return nil, err
	}
	engine.CountStranded(report)
	return report, nil
}

// converter decides what becomes of each entry, and writes the new archive.
type converter struct {
	*Archive
	catalog *catalog.Catalog
	target  catalog.Target
	// versions are those that the user asked for, such as v1 or example.org/v1.
	versions []string
	kinds    map[string]*engine.Kind // those of the target, by resource
	values   map[entry]int
	// valueChecks are by resource.
	valueChecks map[string]*upgrade.ValueCheck
	draft       *draft // nil unless the target is a release

	out    *tar.Writer
	warned map[string]bool // by resource
	failed map[entry]bool  // by the object's entry in the folder ""
	conversionState
}

func (a *Archive) newConverter(ctx context.Context, registry *conversion.Registry, version string) (_ *converter, err error) {
	c := &converter{Archive: a, catalog: (*catalog.Catalog)(registry), versions: strings.Fields(version), warned: map[string]bool{}, failed: map[entry]bool{}}
	if request := c.catalog.Request(); request != nil && version == "" {
		c.versions = request.Versions
	}
	if c.target, err = c.catalog.Target(version); err != nil {
		return nil, err
	}
	c.kinds = a.kindsIn(c.catalog)
	maps.DeleteFunc(c.kinds, func(_ string, k *engine.Kind) bool { return c.target[k.GroupKind] == nil })
	c.valueChecks = c.newValueChecks()
	c.values, err = a.countValues(ctx, c.kinds)
	return c, err
}

// moveReferences fixes in a draft what the plan has a remedy for, and reports the rest.
func (c *converter) moveReferences(ctx context.Context, report *finding.Report) error {
	d, plan, err := c.scan(ctx, c.catalog)
	if err != nil {
		return err
	}
	c.draft = d
	if err := stored.MoveReferences(ctx, plan, d, upgrade.OptIns{}.Permits, report); err != nil {
		return err
	}
	if c.changed = len(d.changed) > 0; c.changed {
		if plan, err = upgrade.Scan(ctx, d, c.catalog, plan.Options); err != nil {
			return err
		}
	}
	for _, p := range references(plan) {
		if !p.IsOnlyDeprecated() {
			report.Add(c.findingOf(p))
		}
	}
	return nil
}

func (c *converter) run(ctx context.Context, report *finding.Report) error {
	prepare := func(f *file) runner.Batch { return c.prepare(f) }
	if err := runner.Run(ctx, source{c.Archive, prepare}, c.task(), report); err != nil {
		return err
	}
	if c.blocked {
		return errUnconverted
	}
	if c.isPointless() {
		report.Add(finding.Finding{
			Severity: finding.Error, Code: finding.NothingMatched, File: c.path,
			Message: "nothing in the backup can be converted to this target",
			Hint:    "select a release with --for, or pass --to GROUP/VERSION; crdshift status BACKUP lists the old versions",
		})
		return errUnconverted
	}
	if c.draft == nil {
		return nil
	}
	added := c.draft.added()
	for _, name := range slices.Sorted(maps.Keys(added)) {
		if err := c.write(tar.Header{Typeflag: tar.TypeReg, Mode: 0o755, ModTime: time.Now()}, name, added[name]); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) task() runner.Task {
	return runner.Transform(func(k *engine.Kind, obj *jsontree.Value) (*jsontree.Value, []kube.Finding, error) {
		out, findings := c.forRestore(k, obj)
		return out, findings, nil
	})
}

func (c *converter) write(header tar.Header, name string, data []byte) error {
	if header.Name != name { // the format is chosen anew, for the name's length
		header.Name = name
		header.Format = tar.FormatUnknown
		header.PAXRecords = maps.Clone(header.PAXRecords)
		delete(header.PAXRecords, "path")
	}
	header.Size = int64(len(data))
	if err := c.out.WriteHeader(&header); err != nil {
		return err
	}
	_, err := c.out.Write(data)
	return err
}

// warnOfCRD says, once, if the CRD in the backup would not take the converted objects.
func (c *converter) warnOfCRD(report *finding.Report, k *engine.Kind, version string) {
	if definition := c.crds[k.Name]; !c.warned[k.Name] && definition != nil && !definition.Serves(version) {
		report.Add(finding.Finding{
			Severity: finding.Warning, Code: finding.UnknownVersion, File: c.path,
			Message: fmt.Sprintf("the backup's CRD %s does not serve %s", k.Name, version), Hint: "before you restore, install a CRD that serves this version",
		})
	}
	c.warned[k.Name] = true
}
