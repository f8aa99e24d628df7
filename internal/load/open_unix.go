//go:build unix

package load

import "syscall"

// openFlags open a pipe without waiting for a writer.
const openFlags = syscall.O_RDONLY | syscall.O_NONBLOCK
