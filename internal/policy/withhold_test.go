package policy

import (
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestWithheldFolders(t *testing.T) {
	p := only(Layer{DenyFolders: []string{"Sent", `\Inbox\HR`, "Persönlich"}})
	for folder, want := range map[mail.Folder]bool{
		{Name: "Gesendete Elemente", Path: "Gesendete Elemente", Role: mail.RoleSent}: true,
		{Name: "hr", Path: "INBOX/hr"}:                         true,
		{Name: "2026", Path: "Inbox/HR/2026"}:                  true,
		{Name: "PERSO\u0308NLICH", Path: "A/PERSO\u0308NLICH"}: true,
		{Name: "HRM", Path: "Inbox/HRM"}:                       false,
		{Name: "Inbox", Path: "Inbox", Role: mail.RoleInbox}:   false,
	} {
		if got := p.WithholdsFolder(folder); got != want {
			t.Errorf("%s: got %v", folder.Path, got)
		}
	}
}

func TestWithheldLabels(t *testing.T) {
	const id = "0f1e2d3c-0000-4000-8000-00000000abcd"
	p := only(Layer{DenyLabels: []string{"{" + strings.ToUpper(id) + "}", "Streng vertraulich ü", "confidential"}})
	for line, want := range map[string]bool{
		"msip_labels: MSIP_Label_" + id + "_Enabled=True; MSIP_Label_" + id + "_Name=x;":                    true,
		"MSIP_Labels: MSIP_Label_1_Enabled=true;MSIP_Label_1_Name=General;\tMSIP_Label_2_Name=CONFIDENTIAL": true,
		"msip_labels: =?utf-8?Q?MSIP=5FLabel=5F1=5FName=3DStreng_vertraulich_=C3=BC;?=":                     true,
		"Sensitivity: Company-Confidential":                                                                 true,
		"msip_labels: MSIP_Label_1_Enabled=False; MSIP_Label_1_Name=Confidential":                           false,
		"msip_labels: MSIP_Label_1_Enabled=True; MSIP_Label_1_Name=Not confidential":                        false,
		"Subject: Confidential": false,
	} {
		name, value, _ := strings.Cut(line, ": ")
		if got := p.WithholdsLabel(mail.Header{{Name: name, Value: value}}); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}
