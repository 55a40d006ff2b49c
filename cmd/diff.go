package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/cmd/internal/crddiff"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/migrate/files"
)

func diffCommand(registry *conversion.Registry) *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "compare two CRDs, or two versions of one, and fail on a breaking change",
		ArgsUsage: "OLD NEW",
		Description: `Examples:
  crdshift diff released/ config/crd/bases/ --objects examples/
  git show main:crd.yaml | crdshift diff - crd.yaml
  crdshift diff --cluster crd.yaml                            compare with the installed CRD, and check its objects
  crdshift diff --crd crd.yaml v1 v2 --write-rules rules.yaml`,
		Flags: slices.Concat([]cli.Flag{
			pathsFlag("crd", "treat OLD and NEW as versions of the CRDs in `PATH`"),
			pathsFlag("objects", "report the manifests in `PATH` that the new CRD would reject or prune"),
			fileFlag("snapshot", "like --cluster, but read the etcd snapshot `FILE`"), rulesFlag(),
			switchFlag("cluster", "report the stored objects that the new CRD would reject or prune; OLD defaults to the installed CRD"),
			&cli.StringFlag{Name: "write-rules", Usage: "write draft conversion rules to `FILE`, which must not exist", TakesFile: true},
			excludeFlag(),
		}, clusterFlags(readPatience), reportFlags()),
		Action: func(c *cli.Context) error {
			return reported(c, c.App.Writer, func() (*finding.Report, string, error) { return diff(c, registry) })
		},
	}
}

func diff(c *cli.Context, registry *conversion.Registry) (*finding.Report, string, error) {
	s := &comparison{}
	defer s.close()
	if err := s.find(c, registry); err != nil {
		return nil, "", err
	}
	r := &finding.Report{Subjects: s.files}
	for _, d := range s.diffs {
		if err := d.Load(); err != nil {
			return nil, "", err
		}
		r.Add(d.Findings()...)
	}
	headline := fmt.Sprintf("compared %s and found %s", report.Count(len(s.diffs), "CRD"), report.Count(len(r.Findings), "change"))
	r.Add(s.findings...)
	if c.IsSet("write-rules") {
		if err := writeRules(c.String("write-rules"), s.diffs); err != nil {
			return nil, "", fmt.Errorf("--write-rules: %w", err)
		}
	}
	if len(s.objects) > 0 || s.stored != nil {
		if err := s.checkObjects(c, r); err != nil {
			return nil, "", err
		}
		headline += ", checked " + report.Count(r.Summary.Objects, "object")
	}
	return r, headline, nil
}

func writeRules(path string, diffs []*crddiff.Diff) error {
	var documents []string
	for _, d := range diffs {
		if draft := d.Draft(); draft != "" {
			documents = append(documents, draft)
		}
	}
	if len(documents) == 0 {
		return errors.New("rules convert between versions, but none of these CRDs has more than one version")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists and may contain your edits; remove it, or choose another file", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString("# A draft: check each GUESS, uncomment the suggested rules that are right, and test the rules with crdshift fixtures.\n" + strings.Join(documents, "---\n"))
	return errors.Join(err, file.Close())
}

// checkObjects reports the manifests and the stored objects that the new CRDs would reject or prune.
func (s *comparison) checkObjects(c *cli.Context, r *finding.Report) error {
	checkers := map[schema.GroupKind]*crddiff.ObjectChecker{}
	inspect := func(subject strict.Subject) func([]byte) ([]finding.Finding, error) {
		return func(object []byte) ([]finding.Finding, error) {
			obj, err := jsontree.Parse(object)
			if checker := checkers[kube.Type(obj).GroupKind()]; checker != nil {
				return checker.Object(obj, subject), err
			}
			return nil, conversion.ErrNoSchema // which counts it as skipped
		}
	}
	for _, d := range s.diffs {
		if d.Old == nil {
			continue
		}
		checker, err := d.NewObjectChecker()
		if err != nil {
			return err
		}
		checkers[d.Old.Defines()] = checker
		objects := 0 // each version shows the same ones
		for i := 0; s.stored != nil && i < len(checker.Versions()); i++ {
			found, err := s.stored(c.Context, d.Name(), checker.Versions()[i], inspect(strict.Stored))
			if err != nil {
				return err
			}
			r.Add(found.Findings...)
			objects = max(objects, found.Summary.Objects)
		}
		r.Summary.Objects += objects
	}
	if len(s.objects) == 0 {
		return nil
	}
	set, err := files.Find(files.Input{Paths: s.objects, Exclude: c.StringSlice("exclude"), Stdin: c.App.Reader})
	if err != nil {
		return fmt.Errorf("--objects: %w", err)
	}
	found, err := set.Inspect(c.Context, (*conversion.Registry)(s.old), inspect(strict.Create))
	r.Add(found.Findings...)
	r.Subjects = append(r.Subjects, found.Subjects...)
	r.Summary.Objects += found.Summary.Objects
	r.Summary.Skipped = found.Summary.Skipped
	r.Summary.SkippedKinds = found.Summary.SkippedKinds
	return err
}
