package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/find"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/runner"
)

// judge notes the judge's verdict on a plain manifest, and reports whether there was a schema to judge it by.
func (d *document) judge(at jsontree.Path, kind *engine.Kind, obj *jsontree.Value) bool {
	result := d.Judge.Do(kind, obj)
	findings := d.withoutPatched(*d.Judge, kind, obj, withoutUnfilled(obj, result.Findings))
	d.noticeTemplate(obj, findings)
	d.note(AboutSchema, at, obj, findings...)
	if result.Skipped || (kind.Schemaless && !kind.HasSchema()) {
		return d.judgeBuiltIn(at, obj) || kube.HasError(findings)
	}
	return true
}

// judgeBuiltIn is [document.judge] for the kinds of Kubernetes itself.
func (d *document) judgeBuiltIn(at jsontree.Path, obj *jsontree.Value) bool {
	if d.JudgeBuiltIn == nil || d.isEncrypted || d.file.Origin != input.Own || strings.Contains(d.Text, "#@") {
		return false
	}
	findings, isChecked := d.JudgeBuiltIn(obj)
	leftovers := d.Target[kube.Type(obj).GroupKind()].Leftovers(obj)
	findings = slices.DeleteFunc(findings, func(f kube.Finding) bool {
		isReported := slices.ContainsFunc(leftovers, func(other kube.Finding) bool { return other.Path.HasPrefix(f.Path) })
		value := obj.At(f.Path)
		return isReported || find.HasPlaceholder(value.Text()) || (len(f.Path) > 0 && find.HasPlaceholder(f.Path.Last().Name))
	})
	d.noticeTemplate(obj, findings)
	d.note(AboutSchema, at, obj, findings...)
	return isChecked
}

// withoutPatched removes each verdict on a missing field that one of the object's patches supplies.
func (d *document) withoutPatched(task runner.Task, kind *engine.Kind, obj *jsontree.Value, findings []kube.Finding) []kube.Finding {
	isAboutMap := func(f kube.Finding) bool {
		return f.Code == finding.InvalidValue && obj.At(f.Path).Kind() == jsontree.Object
	}
	if !slices.ContainsFunc(findings, isAboutMap) || d.file.Path == "" {
		return findings
	}
	for _, patched := range d.patched().Forms(d.file.Path, obj) {
		verdict := task.Do(kind, patched).Findings
		findings = slices.DeleteFunc(findings, func(f kube.Finding) bool {
			return isAboutMap(f) && !slices.ContainsFunc(verdict, func(other kube.Finding) bool {
				return other.Code == f.Code && (other.Message == f.Message || strings.HasPrefix(other.Field, f.Field+"."))
			})
		})
	}
	return findings
}

// passOver counts a document that is of no kind that the plan is about, and warns if it was meant to be.
func (d *document) passOver(at jsontree.Path, obj *jsontree.Value) {
	id := kube.Identify(obj)
	switch {
	case strings.HasPrefix(id.Kind, encryptedValue):
		d.skip("encrypted")
	case id.Kind == "" || id.APIVersion == "":
		d.skip(string(NotAManifest))
	case d.judgeBuiltIn(at, obj):
		d.Objects++
		return
	default:
		d.skip(kube.Type(obj).GroupKind().String())
		d.PassedOver = addCounts(d.PassedOver, map[finding.Object]int{{APIVersion: id.APIVersion, Kind: id.Kind}: 1})
	}
	if f, isMisspelt := d.misspeltType(obj); isMisspelt {
		d.note(AboutText, at, obj, kube.Resolve(obj, f)...)
	}
}

// misspeltType explains an object that was meant to be of a known kind.
func (p *planner) misspeltType(obj *jsontree.Value) (finding.Finding, bool) {
	apiVersion := obj.Get("apiVersion").Text()
	name := obj.Get("kind").Text()
	group, _, hasVersion := strings.Cut(apiVersion, "/")
	isObject := obj.Get("spec") != nil || obj.Get("metadata") != nil
	for _, kind := range slices.Concat(p.kinds[name], p.groups[group]) {
		f := finding.Finding{Severity: finding.Error, Code: finding.InvalidValue, Field: "apiVersion"}
		switch {
		case kind.Schemaless && (!strings.EqualFold(name, kind.Kind) || !hasVersion):
			continue // a pack need not list all of a group's kinds, and the core group shares names with some
		case name == kind.Kind && apiVersion == "" && isObject:
			f.Message = "apiVersion not set"
			f.Hint = "add apiVersion: " + kind.Group + "/VERSION"
		case name == "" && group == kind.Group && isObject:
			f.Field = "kind"
			f.Message = "kind not set"
			f.Hint = "add it, as in kind: " + kind.Kind
		case name == kind.Kind && !hasVersion && isObject, name == kind.Kind && isClose(group, kind.Group):
			f.Hint = fmt.Sprintf("did you mean apiVersion: %s/VERSION?", kind.Group)
		case group == kind.Group && isClose(name, kind.Kind):
			f.Field = "kind"
			f.Hint = fmt.Sprintf("did you mean %q?", kind.Kind)
		default:
			continue
		}
		// Only a warning, since a cluster may well have such a kind.
		if f.Message == "" {
			f.Severity = finding.Warning
			f.Code = finding.UnknownKind
			f.Message = fmt.Sprintf("no schema for kind %q in version %q, so it is skipped", name, cmp.Or(apiVersion, "v1"))
		}
		return f, true
	}
	return finding.Finding{}, false
}

func isClose(a, b string) bool {
	return len(a) <= len(b)+2 && len(b) > 4 && levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b)) <= 2
}
