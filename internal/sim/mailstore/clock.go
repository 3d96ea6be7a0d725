package mailstore

import (
	"slices"
	"time"
)

// job is something that the server does later by itself. It runs with the store locked.
type job struct {
	due   time.Time
	run   func()
	timer *time.Timer
}

// Now is the simulated servers' time: the computer's, plus whatever Advance added.
func (s *Store) Now() time.Time {
	defer s.lock()()
	return s.now()
}

func (s *Store) now() time.Time { return time.Now().Add(s.skew).UTC() }

// Advance moves the servers' clock on. Deferred mail and late Sent copies that fall due are dealt with.
func (s *Store) Advance(d time.Duration) {
	defer s.lock()()
	s.skew += d
	slices.SortStableFunc(s.jobs, func(a, b *job) int { return a.due.Compare(b.due) })
	for _, j := range slices.Clone(s.jobs) {
		if left := j.due.Sub(s.now()); left > 0 {
			j.timer.Reset(left)
		} else {
			s.runJob(j)
		}
	}
}

func (s *Store) after(delay time.Duration, run func()) {
	if delay <= 0 {
		run()
		return
	}
	s.at(s.now().Add(delay), run)
}

func (s *Store) at(due time.Time, run func()) {
	j := &job{due: due, run: run}
	j.timer = time.AfterFunc(due.Sub(s.now()), func() {
		defer s.lock()()
		s.runJob(j)
	})
	s.jobs = append(s.jobs, j)
}

func (s *Store) runJob(j *job) {
	if i := slices.Index(s.jobs, j); i >= 0 {
		s.jobs = slices.Delete(s.jobs, i, i+1)
		j.timer.Stop()
		j.run()
	}
}
