package cmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/text/report"
)

func statusCommand(registry *conversion.Registry) *cli.Command {
	return &cli.Command{
		Name:      "status",
		Usage:     "report the old API versions in files or a cluster, and what blocks an upgrade",
		ArgsUsage: "PATH... | - | --cluster | --snapshot FILE",
		Description: `Without --for, status compares with the newest release of every pack, and with the CRDs that it knows.
Examples:
  crdshift status .
  crdshift status --for flux@2.7 --for kubernetes@1.32 clusters/
  helm template . | crdshift status -
  crdshift status --cluster --for flux@2.7
  crdshift status --snapshot etcd.db --for next-release/crds/`,
		Flags: slices.Concat([]cli.Flag{
			forFlag(), answerFlag(), allFlag(), crdFlag(), rulesFlag(),
			switchFlag("cluster", "with no paths, examine the cluster; with paths, use its CRDs"), fileFlag("snapshot", "examine the etcd snapshot `FILE`"),
		}, webhookFlags("convert the objects in a backup or snapshot with the operator's webhook at `URL`"), scopeFlags(), repositoryFlags(), clusterFlags(readPatience), reportFlags()),
		Before: applyConfig,
		Action: func(c *cli.Context) error {
			return reported(c, c.App.Writer, func() (*finding.Report, string, error) { return status(c, registry) })
		},
	}
}

func status(c *cli.Context, builtIn *conversion.Registry) (*finding.Report, string, error) {
	if isOffline(c) {
		return statusOffline(c, builtIn)
	}
	if err := rejectFlags(c, "applies only to a backup or a snapshot", "webhook", "ca-file", "server-name"); err != nil {
		return nil, "", err
	}
	l, err := newLoader(c)
	if err != nil {
		return nil, "", err
	}
	if wantsCluster(c) && !c.Args().Present() {
		return clusterStatus(c, l, builtIn)
	}
	if err := rejectFlags(c, "applies only to the objects in a cluster; pass --cluster and no paths", "namespace", "selector"); err != nil {
		return nil, "", err
	}
	set, err := openFiles(c, l)
	if err != nil {
		return nil, "", err
	}
	if err := l.setStatusTarget(c); err != nil {
		return nil, "", err
	}
	registry, err := l.load(builtIn)
	if err != nil {
		return nil, "", err
	}
	r, err := set.Status(c.Context, registry)
	r.Add(withoutTabulated(l.warnings, r)...)
	r.Summary.UnknownGroups = l.unknownGroups(r.SkippedTypes, registry)
	r.Summary.Command = convertCommandFor(c, r.Summary.Versions)
	if c.IsSet("for") && len(r.Summary.Versions) == 0 {
		explainNoMatch(c, r)
	}
	return r, "found " + report.Count(len(r.Summary.Versions), "old version") + " in " + report.Count(r.Summary.Objects, "object"), err
}

// withoutTabulated removes the warnings about input CRDs that the table of versions already covers: a CRD that does not have the
// target version, or that is itself in an old version.
func withoutTabulated(warnings []finding.Finding, r *finding.Report) []finding.Finding {
	hasOldCRD := map[string]bool{}
	for _, f := range r.Findings {
		if f.Object.Kind == "CustomResourceDefinition" && (f.Code == finding.RemovedVersion || f.Code == finding.DeprecatedVersion) {
			hasOldCRD[f.File] = true
		}
	}
	return slices.DeleteFunc(warnings, func(f finding.Finding) bool {
		return f.Code == finding.UnknownVersion || (f.Code == finding.Unreadable && hasOldCRD[f.File])
	})
}

// unknownGroups returns the groups of some skipped manifests that are not those of Kubernetes, a pack or the registry.
func (l *loader) unknownGroups(skipped map[finding.Object]int, registry *conversion.Registry) (groups []finding.UnknownGroup) {
	known := append(l.Packs.Groups(), "kustomize.config.k8s.io")
	for _, kind := range registry.Resources() {
		known = append(known, kind.Group)
	}
	versions, totals := map[string]map[string]int{}, map[string]int{}
	for t, count := range skipped {
		gvk := schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)
		if !strings.Contains(gvk.Group, ".") || slices.Contains(known, gvk.Group) || scheme.Scheme.IsGroupRegistered(gvk.Group) {
			continue
		}
		if versions[gvk.Group] == nil {
			versions[gvk.Group] = map[string]int{}
			groups = append(groups, finding.UnknownGroup{Group: gvk.Group, Versions: versions[gvk.Group]})
		}
		versions[gvk.Group][gvk.Version] += count
		totals[gvk.Group] += count
	}
	slices.SortFunc(groups, func(a, b finding.UnknownGroup) int {
		return cmp.Or(totals[b.Group]-totals[a.Group], strings.Compare(a.Group, b.Group))
	})
	return groups
}

// convertCommandFor returns the command that converts everything that needs no manual step, or "" if there is nothing.
func convertCommandFor(c *cli.Context, uses []finding.VersionUse) string {
	var targets []string
	for _, use := range uses {
		if use.Flag != "" && use.Manual < use.Count {
			targets = append(targets, use.Flag)
		}
	}
	if len(targets) == 0 {
		return ""
	}
	// Of two --to that reach one kind, the later counts.
	slices.SortFunc(targets, func(a, b string) int {
		return cmp.Or(catalog.CompareVersions(versionIn(a), versionIn(b)), strings.Compare(a, b))
	})
	words := slices.Concat([]string{c.App.HelpName, "convert"}, slices.Compact(targets), flagWords(c, "answer", "crd", "rules", "exclude", "kubeconfig", "context"))
	if !slices.Contains(c.Args().Slice(), "-") {
		words = slices.Insert(words, 2, "-w")
	}
	if slices.ContainsFunc(c.Args().Slice(), func(path string) bool { return path != "-" && strings.HasPrefix(path, "-") }) {
		words = append(words, "--")
	}
	for _, path := range c.Args().Slice() {
		words = append(words, report.ShellWord(path))
	}
	return strings.Join(words, " ")
}

// versionIn returns the version that a flag like --to example.org/v1 names, and "" for any other.
func versionIn(flag string) string {
	if strings.HasPrefix(flag, "--to ") {
		return flag[strings.LastIndexAny(flag, " /")+1:]
	}
	return ""
}
