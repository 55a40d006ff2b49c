package catalog

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/remote"
)

// Webhooks are other people's conversion webhooks, to be used as converters. Loading calls none of them.
type Webhooks struct {
	Session *remote.Session
	// Given is one that the user named, or nil. Only the user's rules beat it.
	Given *remote.Client
	// CRDs, if there are any, names the only ones that Given is for.
	CRDs []string
	// Versions, if all are like example.org/v1, names the only groups that Given is for.
	Versions []string
	// Of, if set, returns a client for the webhook that an installed CRD names. That
	// takes the place of relabelling, and of a pack unless the target is a release of a pack that has rules for the kind.
	Of func(*crd.CRD) (*remote.Client, error)
}

// CallsWebhook reports whether someone else's webhook is the converter of some kind.
func (c *Catalog) CallsWebhook() bool {
	return slices.ContainsFunc(c.Kinds(), func(k *engine.Kind) bool { return k.Remote() != nil })
}

// useGivenWebhook makes the webhook that the user named the converter of the kinds that it is for.
func (c *Catalog) useGivenWebhook(s Sources) error {
	if s.Webhooks == nil || s.Webhooks.Given == nil {
		return nil
	}
	crds, err := c.crdsOfGivenWebhook(s)
	if err != nil {
		return err
	}
	for _, definition := range crds {
		k := c.edit(definition.Defines())
		k.UseConverter(s.Webhooks.Session.Converter(s.Webhooks.Given, schemasOf(k)))
	}
	return nil
}

// crdsOfGivenWebhook chooses among the CRDs of the first source that has any. Those that
// name a webhook have one. If none of a group does, as in controller-gen's output, then all that have several versions may.
func (c *Catalog) crdsOfGivenWebhook(s Sources) ([]*crd.CRD, error) {
	var installed, all []*crd.CRD
	if s.Cluster != nil {
		installed = s.Cluster.CRDs
	}
	for _, crds := range [][]*crd.CRD{s.Flags, s.Request.crds(), installed, s.Inputs} {
		if len(all) == 0 {
			all = slices.Clone(crds)
		}
	}
	hasWebhook := map[string]bool{}
	for _, definition := range all {
		hasWebhook[definition.Spec.Group] = hasWebhook[definition.Spec.Group] || definition.HasWebhook()
	}
	chosen := slices.DeleteFunc(all, func(definition *crd.CRD) bool {
		needsNoWebhook := !definition.HasWebhook() && (slices.Contains(installed, definition) || hasWebhook[definition.Spec.Group])
		if needsNoWebhook || len(schemasOf(c.kinds[definition.Defines()])) < 2 {
			return true
		}
		return c.userRules[definition.Defines()] != nil || !s.Webhooks.mayBeFor(definition)
	})
	if len(chosen) == 0 {
		return nil, errors.New("--webhook: no CRD here has two versions for the webhook to convert between; give the operator's CRDs with --crd, or choose CRDs that have a webhook")
	}
	named := slices.DeleteFunc(slices.Clone(chosen), func(definition *crd.CRD) bool { return definition.WebhookHost() == "" })
	for _, other := range named {
		// Someone who gives --crd has said which they mean, as for Cluster API's several controllers behind one test server.
		if len(s.Flags) == 0 && other.WebhookHost() != named[0].WebhookHost() {
			return nil, fmt.Errorf("--webhook: the CRDs %s and %s have different webhooks; choose one webhook by naming its CRDs, or with --to GROUP/VERSION", named[0].Name, other.Name)
		}
	}
	return chosen, nil
}

func (w *Webhooks) mayBeFor(definition *crd.CRD) bool {
	reaches := func(text string) bool { return !strings.Contains(text, "/") || path.Dir(text) == definition.Spec.Group }
	matchesName := len(w.CRDs) == 0 || slices.Contains(w.CRDs, definition.Name)
	matchesGroup := len(w.Versions) == 0 || slices.ContainsFunc(w.Versions, reaches)
	return matchesName && matchesGroup
}

func schemasOf(k *engine.Kind) (schemas []*crd.Version) {
	for _, v := range k.Versions {
		if v.Schema != nil {
			schemas = append(schemas, v.Schema)
		}
	}
	return schemas
}

// useInstalledWebhooks gives each kind in the target the webhook of its installed CRD, if that knows the version to go to.
func (c *Catalog) useInstalledWebhooks(s Sources) error {
	if s.Webhooks == nil || s.Webhooks.Of == nil || s.Cluster == nil {
		return nil
	}
	for _, definition := range s.Cluster.CRDs {
		goal := c.target[definition.Defines()]
		convertsByWebhook := definition.HasWebhook() && len(definition.Versions) > 1
		if goal == nil || !convertsByWebhook || definition.Version(goal.Version) == nil {
			continue
		}
		packIsNamed := goal.isPackRelease() && goal.rules.HasRules()
		usesUnnamedPack := goal.kind.Schemaless && !packIsNamed && c.userRules[definition.Defines()] == nil
		if !goal.kind.Relabels() && !usesUnnamedPack {
			continue
		}
		client, err := s.Webhooks.Of(definition)
		if err != nil {
			return fmt.Errorf("the webhook of the CRD %s: %w", definition.Name, err)
		}
		goal.kind = c.edit(definition.Defines())
		goal.kind.UseConverter(s.Webhooks.Session.Converter(client, definition.Versions))
		goal.kind.Schemaless = false
		goal.usesInstalledWebhook = true
	}
	return nil
}
