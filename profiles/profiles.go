// Package profiles embeds the shipped data: a profile for each runtime, and the model table.
package profiles

import "embed"

// FS holds RUNTIME.json for each runtime, and models.tsv.
//
//go:embed *.json *.tsv
var FS embed.FS
