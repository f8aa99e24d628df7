package harness

// Hosted is the facet of a runtime that can log in on a CI machine.
type Hosted interface {
	Launcher
	// Secrets names the variables of which any one logs it in.
	Secrets() []string
}
