// Package engine converts and judges the objects of one [Kind]. It knows no
// particular API, and nothing of where objects are kept.
//
// A kind's converter gives a lossy conversion: whatever the target version has no
// place for is gone. The engine finds what that is by converting back, and then
//
//   - [Kind.Convert] saves it in the remainder annotations, as a webhook must;
//   - [Kind.ConvertManifest] reports it to the person who wrote the file.
//
// A value that leaves no trace in the other version is stranded. The remainder records that, so
// that a corrected converter can still place the value. [Kind.Stranded] reports such values.
//
// [Kind.Check] and [Kind.Audit] give the API server's verdict on an object, and [Kind.Admit] judges a write.
// Everything here is pure, and takes and returns trees.
package engine
