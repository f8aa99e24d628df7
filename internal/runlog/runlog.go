// Package runlog defines the append-only log of a run: one JSON event a line.
package runlog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

// Version is the version of the stored format.
const Version = 1

// Dir holds one RUN.jsonl for each run.
const Dir = ".agentlint/runs"

// Trailer is the commit trailer that names a run.
const Trailer = "Agentlint-Run"

// The events that open and close a stretch of work. A resumed run has several of each.
const (
	Start = "start"
	End   = "end"
)

// Event is one line of a log. Readers ignore kinds and fields that they do not know.
type Event struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Event   string    `json:"event"`
	Run     string    `json:"run,omitempty"`
	Leg     string    `json:"leg,omitempty"`
	Runtime string    `json:"runtime,omitempty"`
	Outcome string    `json:"outcome,omitempty"`
	Reason  string    `json:"reason,omitempty"`
}

// Parse reads a log. A line that a crash tore is left out.
func Parse(data []byte) ([]Event, error) {
	var events []Event
	line := 0
	for text := range bytes.Lines(data) {
		line++
		var event Event
		if json.Unmarshal(text, &event) != nil {
			continue
		}
		if event.Version > Version {
			return events, fmt.Errorf("line %d has format version %d, and this agentlint reads up to %d", line, event.Version, Version)
		}
		events = append(events, event)
	}
	return events, nil
}

// Finished reports whether the last start has an end after it.
func Finished(events []Event) bool {
	finished := false
	for _, event := range events {
		if event.Event == Start || event.Event == End {
			finished = event.Event == End
		}
	}
	return finished
}
