package ledger

import (
	"archive/zip"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryListedZoneIsInGosEmbeddedData(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	data, err := zip.OpenReader(filepath.Join(strings.TrimSpace(string(root)), "lib/time/zoneinfo.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer data.Close()
	for name := range strings.FieldsSeq(zoneNames) {
		if _, err := data.Open(name); err != nil {
			t.Error(err)
		}
	}
}

func TestAZoneOfOneHostIsRefusedButKeepsWorkingOnceStored(t *testing.T) {
	for name, want := range map[string]string{
		"posix/Asia/Tokyo": "Asia/Tokyo", "right/Europe/Berlin": "Europe/Berlin", "./Asia//Tokyo": "Asia/Tokyo",
		"./localtime": "UTC", "localtime": "UTC", "Local": "UTC", "posixrules": "UTC",
	} {
		stored := Settings{Timezone: name}.WithDefaults()
		if checkSettings(stored) == nil {
			t.Errorf("%s is accepted", name)
		}
		if got := stored.Location().String(); got != want {
			t.Errorf("%s stands for %s, want %s", name, got, want)
		}
		for _, names := range [][]string{{"overdraft"}, AllSettingNames} {
			if changed := stored.Replace(names, stored); checkSettings(changed) != nil || changed.Timezone != want {
				t.Errorf("a change of %v takes %s to %s: %v", names, name, changed.Timezone, checkSettings(changed))
			}
		}
		changed := Settings{Timezone: "Europe/Paris"}.Replace([]string{"timezone"}, stored)
		if checkSettings(changed) == nil {
			t.Errorf("a change to %s is accepted", name)
		}
	}
}

func checkSettings(s Settings) *Problem { return (&Terms{Kind: Standard, Settings: s}).Check("a") }
