// Faults on a page in a method.
package main

type table struct{ cells [1 << 16]byte }

var global table

//go:noinline
func (t *table) touch(at int) {
	t.cells[at] = 1 // the store
}

func main() {
	global.touch(1 << 15) // the call
}
