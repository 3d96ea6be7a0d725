package main

import (
	"errors"
	"strings"
	"testing"
)

func TestAWrongFlagOfSetupIsWrongUsageAndWritesNothing(t *testing.T) {
	c := newComputer(t)
	before := c.read("config.toml")
	for flag, values := range map[string][]string{
		"--backend": {"nosuch"}, "--cloud": {"nosuch"}, "--ews-auth": {"nosuch"}, "--imap-auth": {"nosuch"},
		"--password-file": {"nosuch", c.home}, "--certificate-file": {"nosuch"}, "--client-secret-file": {"~/nosuch"},
		"--ca-file": {"nosuch", "~/nosuch", c.home, c.write("notes.txt", "No certificate.")},
		"--ews-url": {"http://mail.example"}, "--imap-url": {"mail.example"}, "--smtp-url": {"https://mail.example"},
		"--graph-url": {"nosuch"}, "--authority-url": {"nosuch"}, "--proxy": {"ftp://proxy.example"},
		"--name": {"All", " "}, "--tenant": {"a/b"}, "--shared-mailboxes": {"support"}, "--username": {"PLANT\ray"},
	} {
		for _, value := range values {
			_, err := c.run(setupCommand(), "sam@contoso.example", "--auto", "--client-id", "app", flag, value)
			if !errors.As(err, new(usageError)) || !strings.Contains(err.Error(), flag+": ") || c.read("config.toml") != before {
				t.Errorf("%s %q: %v", flag, value, err)
			}
		}
	}
}

func TestSetupWritesAFlagAsTheConfigSpellsIt(t *testing.T) {
	c := newComputer(t)
	password := c.write("password", "secret")
	if _, err := c.run(setupCommand(), "sam@plant.example", "--auto", "--backend", "EWS", "--password-file", "~/password"); err != nil {
		t.Fatal(err)
	}
	if written := c.read("config.toml"); !strings.Contains(written, "backend = 'ews'") || !strings.Contains(written, password) {
		t.Errorf("wrote %s", written)
	}
}
