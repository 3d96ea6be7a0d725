package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/m365mail/m365mail/internal/config"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/tools"
)

func undoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undo [ACTION]",
		Short: "Undo the agent's filing, or cancel a scheduled mail",
		Long:  "Undo an action, by default the latest. It skips what has changed since. `m365mail audit` shows the actions' ids.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withTools(cmd.Context(), false, func(cfg *config.Config, server *tools.Server) error {
				err := undo(cmd, server, optionalArgument(args))
				if mail.CodeOf(err) == mail.PolicyDenied && cfg.CheckPaused() != nil {
					// The usual hint speaks to the agent.
					return mail.AsError(err).WithHint("A pause stops undo too. Quit the agent's app, run `m365mail resume`, and undo again.")
				}
				return err
			})
		},
	}
}

func undo(cmd *cobra.Command, server *tools.Server, action string) error {
	result, err := undoOnce(cmd, server, action)
	// One call may run out of time, so carry on for as long as each gets further.
	for before := -1; err == nil && result.Remaining > 0 && result.Done > before; {
		before = result.Done
		result, err = undoOnce(cmd, server, result.Action)
	}
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		cmd.PrintErrln(warning)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Action %s: %d undone, %d remaining.\n", result.Action, result.Done, result.Remaining)
	if result.Remaining > 0 {
		return errReported
	}
	return nil
}

func undoOnce(cmd *cobra.Command, server *tools.Server, action string) (result mailbox.FilingResult, _ error) {
	outcome := server.Call(cmd.Context(), "undo", mailbox.Encode(mailbox.UndoArgs{Action: action}))
	if outcome.Err != nil {
		return result, outcome.Err
	}
	if err := json.Unmarshal(outcome.JSON, &result); err != nil {
		return result, err
	}
	for _, failure := range result.Failed {
		cmd.PrintErrf("%s: %s\n", failure.ID, failure.Message)
	}
	return result, nil
}
