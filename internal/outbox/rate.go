package outbox

import "github.com/m365mail/m365mail/internal/store"

// checkRate fails if the hour's sends are used up.
func (o *Outbox) checkRate(tx *store.Tx) error {
	left, more, err := tx.Allowance(store.SendCounter, o.SendsPerHour, o.Now())
	if err == nil && left == 0 {
		err = o.RateExceeded(more)
	}
	return err
}

// spendRate counts one send, unless the hour's are used up.
func (o *Outbox) spendRate(tx *store.Tx, action string) error {
	if err := o.checkRate(tx); err != nil {
		return err
	}
	return tx.Spend(store.SendCounter, action, 1, o.Now())
}

func refundRate(action string) func(*store.Tx) error {
	return func(tx *store.Tx) error { return tx.Refund(store.SendCounter, action, 1) }
}
