// Package harness defines what agentlint needs to know of a runtime. Each runtime
// has a package below this one, whose Runtime implements as many of the facets
// here as it can; callers ask for a facet with a type assertion.
package harness

// Runtime is a program that hosts agents.
type Runtime interface {
	// ID is the name used in policies, profiles and flags.
	ID() string
	// Name is what its makers call it.
	Name() string
}
