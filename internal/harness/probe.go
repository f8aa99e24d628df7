package harness

import "agentlint/internal/scripted"

// DummyKey is the provider key of a runtime that talks to the scripted model.
const DummyKey = "agentlint-dummy-key"

// Scriptable is a runtime that the scripted model can drive.
type Scriptable interface {
	Runtime
	scripted.Dialect
	// Offline returns the login that points the runtime at a scripted model's URL.
	Offline(url string) Offline
}

// Offline is what a user would set up to use a model on loopback, with telemetry and updates off.
type Offline struct {
	// Env holds NAME=VALUE.
	Env []string
	// Home holds files by their slash-separated paths under HOME.
	Home map[string]string
	// Model and OtherModel are real names, as the runtime's flags take them.
	// A runtime may offer other tools to a name that it does not know.
	Model, OtherModel string
}
