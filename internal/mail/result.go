package mail

// Result is the outcome for one item of a batch.
type Result[T any] struct {
	Value T
	Err   error
}

// Failed gives n results that all carry err.
func Failed[T any](n int, err error) []Result[T] {
	results := make([]Result[T], n)
	for i := range results {
		results[i].Err = err
	}
	return results
}
