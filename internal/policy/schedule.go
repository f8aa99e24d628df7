package policy

import (
	"errors"
	"strings"

	"github.com/robfig/cron/v3"
)

// ParseSchedule reads five cron fields. The schedule fires in the zone of the time that it is asked about.
func ParseSchedule(text string) (cron.Schedule, error) {
	if strings.Contains(text, "=") {
		return nil, errors.New("it cannot name a time zone")
	}
	// Sunday is also written as 7, which the parser does not take.
	if fields := strings.Fields(text); len(fields) == 5 {
		fields[4] = strings.ReplaceAll(strings.ReplaceAll(fields[4], "-7", "-6,0"), "7", "0")
		text = strings.Join(fields, " ")
	}
	return cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(text)
}
