package snapshot

import (
	"context"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// Status reports what blocks an upgrade. The registry must come from [conversion.Registry.WithTarget]. The findings
// are those of the cluster itself. Anything encrypted is an error finding, so that it never counts as clean.
func (s *Snapshot) Status(ctx context.Context, registry *conversion.Registry, scope finding.Scope) (*finding.Report, error) {
	known := (*catalog.Catalog)(registry)
	d, err := s.newDraft(ctx, known)
	if err != nil {
		return &finding.Report{}, err
	}
	plan, err := upgrade.Scan(ctx, d, known, upgrade.Options{Scope: scope})
	if err != nil {
		return &finding.Report{}, err
	}
	return plan.Report(), nil
}
