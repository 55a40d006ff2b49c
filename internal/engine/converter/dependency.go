package converter

import "github.com/crdshift/crdshift/internal/jsontree"

// Dependency is a field that a conversion depends on. Text that shows only part of
// an object, such as a template or a patch, converts safely if it hides none.
type Dependency struct {
	// Field is a pattern, as the old version spells it.
	Field  jsontree.Path
	Action Action
	// Conditional says that an expression decides whether the action is taken.
	Conditional bool
	// Values has the only values of the field that the action is taken for, or is nil if it is taken for any.
	Values []*jsontree.Value
	// Reads has the patterns of the other fields that its expressions read.
	Reads []jsontree.Path
	// Tests has those of which they ask only whether they are set.
	Tests []jsontree.Path
	// OwnReads has the patterns of the parts of the field's own value that the condition of a [Rejects] rule reads.
	OwnReads []jsontree.Path
	// Limit is set for a [Rejects] rule that only validates the field's own value, and says what the value must be.
	Limit string
	// TakesPlaceholders says that the rule may read a placeholder in a value as plain text: it is right whatever fills that in.
	TakesPlaceholders bool
	// IfEmpty says that the action is taken only for a field that has no content, so that what lies inside one is of no concern.
	IfEmpty bool
	// Reason is the rule's own, for a message. It may be "".
	Reason string
	// AnswersWithout describes the answers under which the conversion does not have this rule, for a hint. It may be "".
	AnswersWithout string
	// Inactive, if set, reports whether its condition is false throughout an object, whatever the field's own value is.
	Inactive func(obj *jsontree.Value) bool
}

// OnlyValidates reports whether all that the conversion does here is to check the value at a path against a [Dependency.Limit].
func (t Dependency) OnlyValidates(path jsontree.Path) bool {
	return t.Limit != "" && len(path) == len(t.Field) && path.HasPrefix(t.Field)
}

// Action is what a conversion does with the field of a [Dependency].
type Action int

const (
	// Rewrites makes something of the field's value.
	Rewrites Action = iota
	// Moves gives it another place, whatever its value.
	Moves
	// Drops removes it, whatever its value.
	Drops
	// Rejects reports a manual step for some of its values, and changes nothing.
	Rejects
	// Defaults sets it if it is absent.
	Defaults
	// Requires reports a manual step if it is absent.
	Requires
)
