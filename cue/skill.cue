// The Agent Skills format: https://agentskills.io/specification

import "strings"

#Skill: {
	name!:          strings.MaxRunes(64) & =~"^[\\p{Ll}\\p{Lo}\\p{Lm}\\p{M}\\p{N}]+(-[\\p{Ll}\\p{Lo}\\p{Lm}\\p{M}\\p{N}]+)*$" @want("at most 64 lower-case letters, digits and single hyphens")
	description!:   strings.MaxRunes(1024) & =~"\\S"                                                                          @want("text of 1 to 1024 characters")
	compatibility?: strings.MaxRunes(500) | null                                                                              @want("text of at most 500 characters")
	// The format's own validator leaves these values unchecked, and so do the runtimes.
	license?:         _
	metadata?:        _
	"allowed-tools"?: _
	...
}
