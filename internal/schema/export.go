package schema

import (
	"cuelang.org/go/cue"
	"cuelang.org/go/encoding/jsonschema"
)

// JSONSchema returns a definition as JSON Schema, for editors.
func (s *Schema) JSONSchema(definition string) ([]byte, error) {
	expr, err := jsonschema.Generate(s.value().LookupPath(cue.ParsePath(definition)), nil)
	if err != nil {
		return nil, err
	}
	return newContext().BuildExpr(expr).MarshalJSON()
}
