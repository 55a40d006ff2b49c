package gotypes

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// recoverAs turns a panic into an error that says where it was raised. It must be deferred.
func recoverAs(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("the converter panicked: %v (at %s)", r, panicSite())
	}
}

// panicSite returns the innermost line outside the standard library. It names the file
// by its package's import path, which is the same on every machine.
func panicSite() string {
	const own = 3 // Callers, panicSite and recoverAs
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(own, callers)])
	panicking, _ := frames.Next()
	standard := path.Dir(path.Dir(panicking.File)) + "/" // which is "./" under -trimpath
	for {
		frame, more := frames.Next()
		dir, function := path.Split(frame.Function)
		name, _, _ := strings.Cut(function, ".")
		root, _, _ := strings.Cut(frame.File, "/")
		isStandard := strings.HasPrefix(frame.File, standard) || (standard == "./" && !strings.Contains(root, "."))
		if !isStandard || !more {
			return fmt.Sprintf("%s%s/%s:%d", dir, strings.TrimSuffix(name, "_test"), path.Base(frame.File), frame.Line)
		}
	}
}
