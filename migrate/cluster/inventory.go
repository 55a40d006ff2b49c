package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubeversion "k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// Status says what blocks the upgrade to the releases that [conversion.Registry.WithTarget] gave the
// registry. It sends only GET requests. What it may not read is an error finding, so that it never counts as clean.
func (c *Client) Status(ctx context.Context, registry *conversion.Registry, scope finding.Scope) (*finding.Report, error) {
	known := (*catalog.Catalog)(registry)
	plan, err := upgrade.Scan(ctx, liveSource{c, known.ClusterCRDs()}, known, upgrade.Options{Scope: scope})
	if err != nil {
		return &finding.Report{}, orInterrupt(ctx, err)
	}
	return plan.Report(), nil
}

// liveSource is the [upgrade.Source] of a running cluster.
type liveSource struct {
	*Client
	crds []*crd.CRD // if there are none, they are listed
}

const (
	metadataList = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
	// scanPageSize is lower than a sweep's, since several resources are read at once.
	scanPageSize = 250
)

func (l liveSource) Inventory(ctx context.Context) (*upgrade.Inventory, error) {
	inventory := &upgrade.Inventory{Context: l.Context, Requested: l.deprecatedRequests}
	definitions, err := l.installed(ctx)
	if apierrors.IsForbidden(err) {
		inventory.Unchecked = append(inventory.Unchecked, upgrade.Unchecked{What: "the CRDs, and so their stored versions, their update, and the fields that objects would lose", Cause: err})
	} else if err != nil {
		return nil, err
	}
	seen := map[schema.GroupResource]bool{{Resource: "events"}: true, {Group: "events.k8s.io", Resource: "events"}: true} // which nothing owns
	for _, d := range definitions {
		if d.isEstablished() && len(d.Served()) > 0 {
			inventory.Resources = append(inventory.Resources, upgrade.ResourceOf(d.CRD))
			seen[d.resource().GroupResource] = true
		} else if d.isEstablished() {
			inventory.Unchecked = append(inventory.Unchecked, upgrade.Unchecked{What: d.Name, Cause: errors.New("the CRD serves no version")})
			inventory.Undiscovered = append(inventory.Undiscovered, d.Spec.Group)
		}
	}
	lists, failed, err := l.discover(ctx)
	if err != nil {
		return nil, err
	}
	for _, gv := range slices.SortedFunc(maps.Keys(failed), func(a, b schema.GroupVersion) int { return strings.Compare(a.String(), b.String()) }) {
		inventory.Unchecked = append(inventory.Unchecked, upgrade.Unchecked{What: "the kinds of " + gv.String(), Cause: failed[gv]})
		inventory.Undiscovered = append(inventory.Undiscovered, gv.Group)
	}
	inventory.Served = servedVersions(lists)
	for _, r := range inventory.Resources {
		inventory.Served[r.CRD.Defines()] = r.CRD.Served() // discovery takes a moment to follow a CRD
	}
	for _, list := range lists {
		gv, _ := schema.ParseGroupVersion(list.GroupVersion) // the client made it
		for _, r := range list.APIResources {
			gvr := gv.WithResource(r.Name)
			if !seen[gvr.GroupResource()] && isCollectable(r) {
				inventory.Resources = append(inventory.Resources, &upgrade.Resource{GroupVersionResource: gvr, Kind: r.Kind, Namespaced: r.Namespaced})
				seen[gvr.GroupResource()] = true
			}
		}
	}
	slices.SortFunc(inventory.Resources, func(a, b *upgrade.Resource) int { return strings.Compare(a.Name(), b.Name()) })
	return inventory, nil
}

// isCollectable reports whether the garbage collector looks at a resource. No other can have an owner that matters.
func isCollectable(r metav1.APIResource) bool {
	return slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "delete") && !strings.Contains(r.Name, "/")
}

func (l liveSource) installed(ctx context.Context) (all []*definition, _ error) {
	if len(l.crds) == 0 {
		return l.definitions(ctx)
	}
	for _, installed := range l.crds {
		all = append(all, &definition{installed})
	}
	return all, nil
}

// discover returns the resources of each version of each group, the most stable version first, and the versions that do not answer.
func (c *Client) discover(ctx context.Context) (lists []*metav1.APIResourceList, failed map[schema.GroupVersion]error, err error) {
	_, lists, err = discovery.NewDiscoveryClient(c.rest).ServerGroupsAndResourcesWithContext(ctx)
	failed, isPartial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !isPartial {
		return nil, nil, fmt.Errorf("discovering the cluster's resources: %w", err)
	}
	// They come in no order. A list through a deprecated version would itself count as a use of it.
	slices.SortFunc(lists, func(a, b *metav1.APIResourceList) int {
		return kubeversion.CompareKubeAwareVersionStrings(path.Base(b.GroupVersion), path.Base(a.GroupVersion))
	})
	return lists, failed, nil
}

// The API server writes a metric's labels in alphabetical order. A CRD's version has no removed_release.
var deprecatedRequest = regexp.MustCompile(`(?m)^apiserver_requested_deprecated_apis\{group="([^"]*)",removed_release="[^"]+",resource="([^"]+)",subresource="[^"]*",version="([^"]+)"\} 1$`)

// deprecatedRequests reads the metric of the API server that answers.
func (c *Client) deprecatedRequests(ctx context.Context) (requested []schema.GroupVersionResource, _ error) {
	text, err := c.rest.Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(ctx)
	for _, labels := range deprecatedRequest.FindAllSubmatch(text, -1) {
		gvr := schema.GroupVersionResource{Group: string(labels[1]), Resource: string(labels[2]), Version: string(labels[3])}
		if !slices.Contains(requested, gvr) {
			requested = append(requested, gvr)
		}
	}
	return requested, err
}

func servedVersions(lists []*metav1.APIResourceList) map[schema.GroupKind][]string {
	served := map[schema.GroupKind][]string{}
	for _, list := range lists {
		for _, r := range list.APIResources {
			if gvk := schema.FromAPIVersionAndKind(list.GroupVersion, r.Kind); !strings.Contains(r.Name, "/") {
				served[gvk.GroupKind()] = append(served[gvk.GroupKind()], gvk.Version)
			}
		}
	}
	return served
}

func resourceOf(r *upgrade.Resource) resource { return resource{r.GroupResource(), r.Kind} }

func (l liveSource) List(ctx context.Context, q upgrade.Query, visit func(*jsontree.Value)) error {
	pages := &lister{Client: l.Client, resource: resourceOf(q.Resource), scope: q.Scope, versions: []string{q.Version}, size: scanPageSize}
	if q.Resource.CRD != nil {
		pages.versions = q.Resource.CRD.Served(q.Version)
	}
	if q.Depth == upgrade.Metadata {
		pages.accept = metadataList
	}
	apiVersion := jsontree.NewString(path.Join(q.Resource.Group, q.Version))
	kind := jsontree.NewString(q.Resource.Kind)
	fieldSets := jsontree.Keys("metadata", "managedFields").Child(jsontree.Any(), jsontree.Key("fieldsV1"))
	parse := func(text []byte) (*jsontree.Value, error) { return jsontree.ParseExcept(text, fieldSets) }
	if q.FieldSets {
		parse = jsontree.Parse
	}
	var unlisted []error
	for !pages.done {
		p, err := pages.next(ctx)
		if err != nil {
			return l.classify(ctx, err)
		}
		if p.unlistable != "" {
			unlisted = append(unlisted, fmt.Errorf("%s cannot be read in any served version: %w", p.unlistable, p.failure))
		}
		for _, item := range p.items {
			obj, _ := parse(item.Append(nil)) // it came out of a parsed list
			if q.Depth == upgrade.Metadata || q.Resource.CRD == nil {
				obj = obj.With("apiVersion", apiVersion).With("kind", kind)
			}
			visit(obj)
		}
	}
	return errors.Join(unlisted...)
}

func (l liveSource) Get(ctx context.Context, r *upgrade.Resource, version, namespace, name string) (*jsontree.Value, error) {
	obj, err := l.do(ctx, request{path: resourceOf(r).path(version, key(path.Join(namespace, name)), "")})
	if isDeleted(err) {
		return nil, nil
	}
	return obj, l.classify(ctx, err)
}

// classify distinguishes an outage of the whole API server from an outage of a webhook or an aggregated API.
func (l liveSource) classify(ctx context.Context, err error) error {
	switch {
	case apierrors.IsUnauthorized(err):
	case !errors.Is(err, errOutage):
		return err
	case webhookDown.MatchString(err.Error()):
		if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
			err = status
		}
		return fmt.Errorf("%w: %w", upgrade.ErrWebhook, err)
	default:
		if _, down := l.send(ctx, request{path: "/version"}); down == nil {
			return err
		}
	}
	return fmt.Errorf("%w: %w", upgrade.ErrUnreachable, err)
}
