package jobs

import (
	"sync"
	"sync/atomic"

	"github.com/m365mail/m365mail/internal/mail"
)

// Each does work for each input, for at most so many at once, and gives the results in order. A panic is that input's error.
// The caller is one of the workers, since most calls have one input, and handing it over would cost a wake-up each way.
func Each[In, Out any](inputs []In, most int, work func(In) (Out, error)) []mail.Result[Out] {
	results := make([]mail.Result[Out], len(inputs))
	do := func(i int) {
		defer RecoverInto(&results[i].Err)
		results[i].Value, results[i].Err = work(inputs[i])
	}
	var taken atomic.Int64
	worker := func() {
		for n := int(taken.Add(1)); n <= len(inputs); n = int(taken.Add(1)) {
			do(n - 1)
		}
	}
	var others sync.WaitGroup
	for range min(most, len(inputs)) - 1 {
		others.Go(worker)
	}
	worker()
	others.Wait()
	return results
}
