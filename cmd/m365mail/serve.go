package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/m365mail/m365mail/internal/config"
	"github.com/m365mail/m365mail/tools"
)

func serveCommand() *cobra.Command {
	var simulated bool
	var web httpFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the MCP server",
		Long:  "Run the MCP server: on standard input and output, or with --http at /mcp.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := web.check(cmd); err != nil {
				return usageError{err}
			}
			// A library that prints must not reach the host, and a host that has gone must not end a send half-way.
			protocol := os.Stdout
			os.Stdout = os.Stderr
			signal.Ignore(syscall.SIGPIPE)
			return withTools(cmd.Context(), simulated, func(cfg *config.Config, server *tools.Server) error {
				if web.address != "" {
					return web.serve(cmd, cfg, server)
				}
				return server.ServeStdio(cmd.Context(), cmd.InOrStdin(), protocol)
			})
		},
	}
	cmd.Flags().BoolVar(&simulated, "demo", false, "serve a simulated tenant, already signed in")
	web.register(cmd)
	return cmd
}
