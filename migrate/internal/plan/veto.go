package plan

import (
	"fmt"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/find"
)

// unlessVetoed turns a proposal for an object or a patch into a manual step, if text that its value does not show makes it wrong.
func (d *document) unlessVetoed(site find.Site, old *jsontree.Value, p proposal) proposal {
	if site.Role == find.Reference || p.value == nil || jsontree.Equal(p.value, old) {
		return p
	}
	isAppendedTo := d.isContinued && d.EndsWith(site.Path)
	if isAppendedTo && site.Move != nil && len(site.Move.Dependencies()) > 0 {
		return refusal(site.Field, fmt.Sprintf("a later command appends to this %s, and may add fields that change in %s", site.Move.Kind.Kind, site.Move.Goal.Version),
			"convert all its parts by hand. To see what must change, pipe the finished manifest to: "+diffCommand(site.Move))
	}
	if field := d.commentFieldAtRisk(site, old, p.value); field != nil {
		return refusal(field, fmt.Sprintf("the conversion may change %s, whose value is filled in from the comment here", field), d.vetoHint(site))
	}
	if at := d.ControlComment(site.Path, site.Move, old, p.value); at >= 0 {
		p = refusal(nil, "this comment is code that decides which fields are written, and the conversion could move a field into or out of its reach", d.vetoHint(site))
		p.offset = at
	}
	return p
}

func (d *document) vetoHint(site find.Site) string {
	if site.Move == nil || site.Role == find.Step {
		return "edit it by hand"
	}
	return d.byHand(site.Move)
}

// commentFieldAtRisk returns a field whose value is in a comment, and that the conversion changes or overlooks, or nil.
func (d *document) commentFieldAtRisk(site find.Site, old, converted *jsontree.Value) jsontree.Path {
	// An old field that reads as null is not seen as a leftover, so in a half-migrated object every such field counts.
	if isHalfMigrated := site.Move == nil && site.Role == find.Object; isHalfMigrated {
		converted = nil
	}
	return d.ChangedCommentField(site.Path, old, converted)
}
