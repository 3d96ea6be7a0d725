package mailbox

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/when"
)

const (
	usualMinutes  = 30
	minutesPerDay = 24 * 60
	// A free period starts on a quarter of an hour, as meetings do.
	slotStep     = 15 * time.Minute
	mostSlots    = 50
	mostFreeDays = 62
)

// FreeTimeArgs are the arguments of find_free_time.
type FreeTimeArgs struct {
	Account   string   `json:"account"`
	Attendees []string `json:"attendees"`
	Minutes   int      `json:"minutes"`
	Since     string   `json:"since"`
	Before    string   `json:"before"`
	AnyHour   bool     `json:"any_hour"`
}

// FreeTimeResult is the result of find_free_time.
type FreeTimeResult struct {
	Slots []Slot `json:"slots"`
	// Unknown lists the attendees whose calendars the slots do not take into account.
	Unknown []string `json:"unknown,omitempty"`
	Since   string   `json:"since"`
	Before  string   `json:"before"`
	Notes
}

// Slot is a period in which everyone is free. It may be longer than was asked for.
type Slot struct {
	Start string `json:"start"`
	End   string `json:"end"`
}

// FindFreeTime gives the periods in which the mailbox's owner and the attendees are all free and at work.
func (s *Service) FindFreeTime(ctx context.Context, args FreeTimeArgs) (*FreeTimeResult, error) {
	b, err := s.box(args.Account)
	if err != nil {
		return nil, err
	}
	attendees, err := compose.Addresses("attendees", args.Attendees)
	switch {
	case err != nil:
		return nil, err
	case len(attendees) > mostRecipients:
		return nil, mail.Errorf(mail.InvalidArgument, "there are %d attendees, and the most is %d", len(attendees), mostRecipients)
	case args.Minutes < 0 || args.Minutes > minutesPerDay:
		return nil, mail.Errorf(mail.InvalidArgument, "minutes is %d", args.Minutes).WithHint("Give 1 to %d.", minutesPerDay)
	}
	now := s.now().Truncate(time.Second)
	period, err := s.readPeriod(args.Since, args.Before, now, mostFreeDays)
	if err != nil {
		return nil, err
	}
	if !period.End.After(now) {
		return nil, s.passed("the end of the period", period.End)
	}
	if period.Start.Before(now) {
		period.Start = now
	}

	result := &FreeTimeResult{Slots: []Slot{}, Since: s.stamp(period.Start), Before: s.stamp(period.End)}
	taken, err := b.takenTime(ctx, attendees, period, args.AnyHour, result)
	if err != nil {
		return nil, err
	}
	for _, free := range gaps(period, taken) {
		start := free.Start.Add(slotStep - 1).Truncate(slotStep)
		if free.End.Sub(start) < time.Duration(cmp.Or(args.Minutes, usualMinutes))*time.Minute {
			continue
		}
		if len(result.Slots) == mostSlots {
			result.warn("only the first %d are listed; for more, give since=%s", mostSlots, s.stamp(start))
			break
		}
		result.Slots = append(result.Slots, Slot{s.stamp(start), s.stamp(free.End)})
	}
	if len(result.Slots) == 0 && !args.AnyHour {
		result.warn("there is no such time within everyone's working hours; try a later period, or any_hour")
	}
	return result, nil
}

// takenTime is when anyone is busy or, unless anyHour is set, not at work.
func (b *box) takenTime(ctx context.Context, attendees []mail.Address, period mail.Period, anyHour bool, result *FreeTimeResult) ([]mail.Period, error) {
	calendar, err := b.calendar(ctx)
	if err != nil {
		return nil, err
	}
	attendees = slices.DeleteFunc(attendees, func(a mail.Address) bool { return isOneOf(a, b.configuredAddresses()) })
	people := append([]string{b.address}, mail.Emails(attendees)...)
	answers, err := calendar.Availability(ctx, people, period.Start, period.End)
	if err != nil {
		return nil, err
	}
	if answers[0].Err != nil {
		return nil, answers[0].Err
	}
	var taken []mail.Period
	for i, answer := range answers {
		if answer.Err != nil {
			result.Unknown = append(result.Unknown, people[i])
			result.warn("the server does not show when those in unknown are busy, so they may not be free in these slots")
			continue
		}
		taken = append(taken, answer.Value.Busy...)
		switch hours := answer.Value.WorkingHours; {
		case anyHour:
		case hours == nil || len(hours.Days) == 0:
			result.warn("the working hours of %s are not known", people[i])
		default:
			zone, err := when.Zone(hours.Zone)
			if err != nil {
				zone = b.service.config.Zone
				result.warn("the time zone of %s is not known, so their working hours are taken to be in %s", people[i], zone)
			}
			taken = append(taken, gaps(period, shifts(*hours, zone, period))...)
		}
	}
	return taken, nil
}

// shifts gives the working hours of the days around period. They follow the clock on the wall, and may pass midnight.
func shifts(hours mail.WorkingHours, zone *time.Location, period mail.Period) []mail.Period {
	if hours.End <= hours.Start {
		hours.End += 24 * time.Hour
	}
	first := period.Start.In(zone)
	at := func(day int, clock time.Duration) time.Time {
		return time.Date(first.Year(), first.Month(), first.Day()+day, 0, int(clock.Minutes()), 0, 0, zone)
	}
	var list []mail.Period
	for day := -1; at(day, 0).Before(period.End); day++ {
		if slices.Contains(hours.Days, at(day, 12*time.Hour).Weekday()) {
			list = append(list, mail.Period{Start: at(day, hours.Start), End: at(day, hours.End)})
		}
	}
	return list
}

// gaps gives, in order, the parts of period that none of taken covers.
func gaps(period mail.Period, taken []mail.Period) []mail.Period {
	slices.SortFunc(taken, func(a, b mail.Period) int { return a.Start.Compare(b.Start) })
	var free []mail.Period
	from := period.Start
	for _, t := range taken {
		if !t.Start.Before(period.End) || !t.End.After(t.Start) || !t.End.After(from) {
			continue
		}
		if t.Start.After(from) {
			free = append(free, mail.Period{Start: from, End: t.Start})
		}
		from = t.End
	}
	if from.Before(period.End) {
		free = append(free, mail.Period{Start: from, End: period.End})
	}
	return free
}
