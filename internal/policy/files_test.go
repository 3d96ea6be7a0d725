package policy

import "testing"

func TestFiles(t *testing.T) {
	p := New(Places{Personal: []string{abs("h/Documents"), abs("h/.work/files")}, DownloadDir: abs("h/dl"),
		Protected: []string{abs("h/Documents/state"), abs("h/Documents/pw.txt")}}, Layer{})
	for _, path := range []string{
		"h/Documents/a.pdf", "h/Documents/x/..a/../b.pdf", "h/.work/files/a", "h/dl/a", "h/Documents/statement.pdf",
	} {
		if err := p.CheckAttach(abs(path)); err != nil {
			t.Error(err)
		}
	}
	for _, path := range []string{"h/a.pdf", "h/Documents/../a.pdf", "h/Documents-old/a", "h/Documents/.env", "h/Documents/x/.git/config",
		"h/Documents/state/tokens", "h/Documents/PW.txt", "h/.work/key"} {
		wantRefusal(t, p.CheckAttach(abs(path)), "attach_dirs")
	}
	wantRefusal(t, p.CheckAttach("a.pdf"), "attach_dirs")
	wantRefusal(t, p.CheckSave(abs("h/Documents")), "save_dirs")
	wantRefusal(t, p.CheckSave(abs("h/dl/.ssh")), "save_dirs")
	if err := p.CheckSave(abs("h/dl")); err != nil {
		t.Error(err)
	}
}

func TestURLHosts(t *testing.T) {
	p := only(Layer{AttachURLHosts: patterns("*.files.example", "cdn.example")})
	for host, want := range map[string]bool{
		"A.files.example": true, "cdn.example.": true, "files.example": false, "cdn.example.evil.test": false, "": false,
	} {
		if err := p.CheckURLHost(host); (err == nil) != want {
			t.Errorf("%q: %v", host, err)
		}
	}
}
