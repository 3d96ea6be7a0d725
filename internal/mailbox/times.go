package mailbox

import (
	"cmp"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/when"
)

// now is the time in the person's zone.
func (s *Service) now() time.Time { return s.clock().In(s.config.Zone) }

// stamp writes a time as results show it.
func (s *Service) stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(s.config.Zone).Format(time.RFC3339)
}

// readTime reads the argument called name. One that is left out gives the zero time.
func (s *Service) readTime(name, text string, parse func(string, time.Time) (time.Time, error)) (time.Time, error) {
	if strings.TrimSpace(text) == "" {
		return time.Time{}, nil
	}
	now := s.now()
	t, err := parse(text, now)
	if err != nil {
		return t, mail.Errorf(mail.InvalidArgument, "%s: %w", name, err).WithHint("It is now %s %s.", now.Weekday(), s.stamp(now))
	}
	return t.Truncate(time.Second), nil
}

// readPeriod reads since and before. An end that is left out is the zero time.
func (s *Service) readPeriod(since, before string, parse func(string, time.Time) (time.Time, error)) (mail.Period, error) {
	start, startErr := s.readTime("since", since, parse)
	end, endErr := s.readTime("before", before, parse)
	return mail.Period{Start: start, End: end}, cmp.Or(startErr, endErr)
}

// emptyPeriod refuses a period that does not end after it starts.
func (s *Service) emptyPeriod(p mail.Period) *mail.Error {
	return mail.Errorf(mail.InvalidArgument, "before (%s) is not after since (%s)", s.stamp(p.End), s.stamp(p.Start))
}

// pastTime refuses a time that has passed.
func (s *Service) pastTime(name string, t time.Time) *mail.Error {
	return mail.Errorf(mail.InvalidArgument, "%s is %s, which has passed; it is now %s", name, s.stamp(t), s.stamp(s.now())).
		WithHint("Give a later time.")
}

// startOfDay is when the day begins that is some days after t's, also where the clocks skip midnight.
func startOfDay(t time.Time, days int) time.Time {
	date := time.Date(t.Year(), t.Month(), t.Day()+days, 0, 0, 0, 0, time.UTC)
	start, _ := when.Parse(date.Format(time.DateOnly), t) // The zero time, past the year 9999, fails every later check.
	return start
}

// secondOf is the whole second that t lies in, since servers compare no finer.
func secondOf(t time.Time) (since, before time.Time) {
	return t.Truncate(time.Second), endOfSecond(t)
}

func endOfSecond(t time.Time) time.Time { return t.Truncate(time.Second).Add(time.Second) }

// earlier takes a zero bound for none.
func earlier(bound, t time.Time) time.Time {
	if bound.IsZero() || t.Before(bound) {
		return t
	}
	return bound
}
