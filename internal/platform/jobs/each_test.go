package jobs

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestEachKeepsItsOrderAndItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		results := Each([]int{1, 2, 3, 4, 5}, 2, func(n int) (int, error) {
			time.Sleep(time.Second)
			return 10 * n, nil
		})
		for i, r := range results {
			if r.Value != 10*(i+1) || r.Err != nil {
				t.Errorf("result %d is %+v", i, r)
			}
		}
		if rounds := time.Since(began) / time.Second; len(results) != 5 || rounds != 3 {
			t.Errorf("%d results took %d rounds", len(results), rounds)
		}
	})
}

func TestAPanicInEachFailsOneInputAndQuotesNothing(t *testing.T) {
	for _, most := range []int{1, 3} {
		results := Each([]string{"fine", "secret", "fine"}, most, func(text string) (string, error) {
			if text == "secret" {
				panic(text)
			}
			return text, nil
		})
		err := results[1].Err
		othersDone := results[0].Value == "fine" && results[2].Value == "fine"
		if mail.CodeOf(err) != mail.Internal || strings.Contains(err.Error(), "secret") || !othersDone {
			t.Errorf("with %d at once: %+v", most, results)
		}
	}
}
