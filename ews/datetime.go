package ews

import (
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// wallClock is an xs:dateTime with no offset.
	wallClock = "2006-01-02T15:04:05"
)

// dateTime is an xs:dateTime in a reply. Mail can carry any date, so one that cannot be read is zero.
type dateTime struct{ time.Time }

func (d *dateTime) UnmarshalText(text []byte) error {
	d.Time = parseTime(string(text))
	return nil
}

// parseTime takes a time with no offset to be in UTC, as the server does.
func parseTime(text string) time.Time {
	text = strings.TrimSpace(text)
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t, _ = time.Parse(wallClock, text)
	}
	return t
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }
