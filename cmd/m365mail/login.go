package main

import "github.com/spf13/cobra"

func loginCommand() *cobra.Command {
	var browser bool
	cmd := &cobra.Command{
		Use:   "login [ACCOUNT]",
		Short: "Sign in",
		Long:  "Sign in, and wait until the credentials are stored. A password is asked for, or read from standard input.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			accounts, err := loadAccounts()
			if err != nil {
				return err
			}
			method := ""
			if browser {
				method = "browser"
			}
			return accounts.LoginAt(cmd.Context(), terminalOf(cmd), optionalArgument(args), method)
		},
	}
	cmd.Flags().BoolVar(&browser, "browser", false, "sign in through this computer's browser, where device codes are blocked")
	return cmd
}
