package config

import "testing"

func TestPauseTakesEffectInALoadedConfig(t *testing.T) {
	c := newComputer(t, work)
	c.env["M365MAIL_POLICY"] = c.write("extra.toml", "")
	cfg := c.load()
	c.must(cfg.CheckPaused())
	c.must(Pause(cfg.StateDir))
	wantError(t, cfg.CheckPaused(), "m365mail resume")
	c.must(Resume(cfg.StateDir))
	c.must(Resume(cfg.StateDir))

	for file, text := range map[string]string{
		"etc/machine.toml": "paused = true", "extra.toml": "paused = true", "etc/config.toml": "[policy]\npaused = true",
	} {
		c.must(cfg.CheckPaused())
		path := c.write(file, text)
		wantError(t, cfg.CheckPaused(), "rule paused", path)
		c.write(file, text+"ish")
		wantError(t, cfg.CheckPaused(), "can no longer be read")
		c.write(file, "")
	}

	c.write("etc/config.toml", "broken")
	if dir, err := c.sources().StateDir(); dir != cfg.StateDir || err != nil {
		t.Errorf("a broken config hinders a pause: %q, %v", dir, err)
	}
}
