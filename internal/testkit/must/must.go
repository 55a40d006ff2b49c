// Package must shortens the setup of a test, where an error means that the test itself is broken.
package must

// Get returns a value, or panics with the error.
func Get[T any](v T, err error) T {
	Do(err)
	return v
}

// Do panics if there is an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}
