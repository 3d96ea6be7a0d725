package mailbox

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/freetime"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/when"
)

const (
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
	}
	if err := checkMinutes(args.Minutes, minutesPerDay); err != nil {
		return nil, err
	}
	now := s.now().Truncate(time.Second)
	period, err := s.readCalendarPeriod(args.Since, args.Before, now, mostFreeDays)
	if err != nil {
		return nil, err
	}
	if !period.End.After(now) {
		return nil, s.pastTime("the end of the period", period.End)
	}
	period.Start = later(period.Start, now)

	result := &FreeTimeResult{Slots: []Slot{}, Since: s.stamp(period.Start), Before: s.stamp(period.End)}
	taken, err := b.takenTime(ctx, attendees, period, args.AnyHour, result)
	if err != nil {
		return nil, err
	}
	length := time.Duration(cmp.Or(args.Minutes, usualMinutes)) * time.Minute
	for i, slot := range freetime.Slots(period, taken, length) {
		if i == mostSlots {
			result.warn("only the first %d are listed; for more, give since=%s", mostSlots, s.stamp(slot.Start))
			break
		}
		result.Slots = append(result.Slots, Slot{Start: s.stamp(slot.Start), End: s.stamp(slot.End)})
	}
	if len(result.Slots) == 0 && !args.AnyHour {
		result.warn("there is no such time within everyone's working hours; try a later period, or any_hour")
	}
	return result, nil
}

// takenTime is when anyone is busy or, unless anyHour is set, not at work.
func (b *box) takenTime(
	ctx context.Context, attendees []mail.Address, period mail.Period, anyHour bool, result *FreeTimeResult,
) ([]mail.Period, error) {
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
			taken = append(taken, freetime.OffHours(period, *hours, zone)...)
		}
	}
	return taken, nil
}
