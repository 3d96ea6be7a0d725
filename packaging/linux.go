package main

import "context"

// writeLinuxPackages makes a deb and an rpm. They hold no policy, which is the administrator's to deploy.
func (r *release) writeLinuxPackages(ctx context.Context, t target) error {
	file := func(name, destination string, mode int) object {
		return object{"src": r.staged(t, name), "dst": destination, "file_info": object{"mode": mode}}
	}
	settings, err := r.workFile("nfpm.json", object{
		"name": product, "version": r.version, "arch": t.arch, "platform": "linux", "section": "mail",
		"maintainer": publisher, "vendor": publisher, "license": "MIT",
		"description": summary + "\nIt reaches Microsoft 365 through Graph, Exchange through EWS, and others through IMAP.",
		"recommends":  []string{"ca-certificates"},
		"rpm":         object{"buildhost": "localhost"},
		"contents": []object{
			file(product, "/usr/bin/m365mail", 0o755),
			file("LICENSE.txt", "/usr/share/doc/m365mail/copyright", 0o644),
			file(noticesFile, "/usr/share/doc/m365mail/"+noticesFile, 0o644),
		},
	})
	if err != nil {
		return err
	}
	for _, format := range []string{"deb", "rpm"} {
		path := r.targetOutput(t, "."+format)
		if err := r.tool(ctx, nfpm, "package", "--config", settings, "--packager", format, "--target", path); err != nil {
			return err
		}
	}
	return nil
}
