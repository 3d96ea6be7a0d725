package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/sim/entra"
	"github.com/m365mail/m365mail/internal/sim/ewsfront"
	"github.com/m365mail/m365mail/internal/sim/graphfront"
	"github.com/m365mail/m365mail/internal/sim/imapfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// DescribeSwitches says, by name, what each switch does.
func DescribeSwitches() map[string]string {
	all := mailstore.Switches()
	maps.Copy(all, entra.Switches())
	maps.Copy(all, graphfront.Switches())
	maps.Copy(all, ewsfront.Switches())
	maps.Copy(all, imapfront.Switches())
	return all
}

// SwitchNames lists every switch, in order.
func SwitchNames() []string { return slices.Sorted(maps.Keys(DescribeSwitches())) }

// CheckSwitches refuses a name that is no switch.
func CheckSwitches(names ...string) error {
	for _, name := range names {
		if DescribeSwitches()[name] == "" {
			return fmt.Errorf("there is no switch %q; the switches are %s", name, strings.Join(SwitchNames(), ", "))
		}
	}
	return nil
}
