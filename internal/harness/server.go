package harness

// Server is an MCP server as a repository configures it, in no runtime's own format.
// Variables such as ${TOKEN} are left as they were written.
type Server struct {
	Name string
	// Type is "stdio", "http", "sse" or "ws".
	Type    string
	Command string
	Args    []string
	Env     map[string]string
	URL     string
	Headers map[string]string
}
