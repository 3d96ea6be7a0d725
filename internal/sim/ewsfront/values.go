package ewsfront

import (
	"encoding/base64"
	"strconv"
	"strings"
	"time"
)

// isTrue, toInt and toBytes read values that have passed validation.
func isTrue(text string) bool { return text == "true" || text == "1" }

func toInt(text string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(text))
	return n
}

func toBytes(text string) []byte {
	data, _ := decodeBase64(text)
	return data
}

func decodeBase64(text string) ([]byte, error) {
	return base64.StdEncoding.DecodeString(strings.ReplaceAll(text, " ", ""))
}

const localTime = "2006-01-02T15:04:05"

// parseTime reads an xs:dateTime. One without an offset is in zone.
func parseTime(text string, zone *time.Location) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	return time.ParseInLocation(localTime, text, zone)
}

func toTime(text string, zone *time.Location) time.Time {
	t, _ := parseTime(text, zone)
	return t
}

func keyOf(names map[string]string, wanted string) string {
	for key, value := range names {
		if value == wanted {
			return key
		}
	}
	return ""
}
