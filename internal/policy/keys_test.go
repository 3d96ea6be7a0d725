package policy

import "testing"

func TestMinVersion(t *testing.T) {
	for oldest, want := range map[string]bool{
		"1.10": true, "v1.9.7": true, "1": true, "1.10.1": false, "2": false, "one": false, "1.2.3.4": false, "": false,
	} {
		if err := checkVersion(oldest, "1.10.0-rc1"); (err == nil) != want {
			t.Errorf("%q: %v", oldest, err)
		}
	}
}
