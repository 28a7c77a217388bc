package access

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func readKeysFrom(t *testing.T, text string) (*Keys, error) {
	t.Helper()
	path := testbed.TempFile(t, "keys", text)
	return ReadKeys(path)
}

func TestKeysFileAsPeopleSaveIt(t *testing.T) {
	const clean = "ops admin hush#1\nboard read hush2\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":           clean,
		"no last newline": strings.TrimSpace(clean),
		"BOM and comment": "\ufeff" + "# keys\n" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":          utf16,
		"Latin-1 comment": "# cl\xe9s\n" + clean,
		"typed freely":    "\n  ops\tAdmin   hush#1  # since May\n \t\n  #old read hush3\nboard\u00a0READ hush2 \n\n",
	} {
		t.Run(name, func(t *testing.T) {
			keys, err := readKeysFrom(t, text)
			if err != nil {
				t.Fatal(err)
			}
			ops, board := keys.Find("hush#1"), keys.Find("hush2")
			if keys.Count() != 2 || ops.Role != declared.Admin || board.Role != declared.Read {
				t.Errorf("got %+v", *keys.current.Load())
			}
		})
	}
}

func TestKeysErrorsNameTheLineAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"# none yet\n":                            "has no key",
		"hush":                                    "line 1: a key is three words",
		"\r\nops admin hush hush\r\n":             "line 2: a key is three words",
		"ops hush admin":                          "line 1: the second word must be a role",
		"ops anyone hush":                         "line 1: the second word must be a role",
		"NAME ROLE SECRET\nops admin hush":        "line 1: the second word must be a role",
		"ops admin hüsh":                          "line 1: the secret must be printable ASCII",
		`ops admin "hush"`:                        "line 1: the secret must not start",
		"ops admin #hush":                         "line 1: the secret must not start",
		"ops admin hush\n\nboard read hush":       "line 3: the secret is the same as on line 1",
		"ops admin accounts=hush":                 "line 1: the secret must come before",
		"ops admin hush accounts=":                "line 1: accounts= takes a list",
		"ops admin hush accounts":                 "line 1: accounts= takes a list",
		"ops admin hush accounts=a, hush":         "line 1: accounts= takes a list with commas and no spaces",
		"ops admin hush accounts = a":             "line 1: accounts= takes a list with commas and no spaces",
		"ops admin hush accounts=a hush":          "word 5 is none of them",
		"ops admin hush accounts=a*hush":          "the start of one and then *",
		`ops admin hush accounts="hush"`:          "must be an account id",
		"ops admin hush account=hush":             "word 4 is none of them",
		"ops admin hush accounts=a accounts=hush": "accounts= is given twice",
		"ops spend hush allow=refunds":            "each must be one of",
		"ops spend hush allow=force deny=force":   "both allowed and denied",
		"ops spend hush deny=force,hush":          "only force",
		strings.Repeat("# hush\n", 1<<20/6):       "is over",
	} {
		_, err := readKeysFrom(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestOptionsInAnyOrderAndCase(t *testing.T) {
	const line = "shop spend hush= Deny=Force allow=refund,Credit accounts=acme,team-* # accounts=*\r\n"
	keys, err := readKeysFrom(t, line)
	if err != nil {
		t.Fatal(err)
	}
	p := keys.Find("hush=")
	allowsOnlyThose := p.Sends(ledger.Credit.Declaration()) && !p.Sends(ledger.Transfer.Declaration())
	if p.MayForce || !allowsOnlyThose || !p.Scope.Has("team-1") || p.Scope.Has("other") {
		t.Errorf("got %+v", p)
	}
}

func TestAReloadEndsOnlyTheKeysThatChanged(t *testing.T) {
	keys, err := readKeysFrom(t, "same read s1\nnarrowed read s2\nremoved read s3")
	if err != nil {
		t.Fatal(err)
	}
	same, narrowed, removed := keys.Find("s1"), keys.Find("s2"), keys.Find("s3")
	reload := func(text string) error {
		if err := os.WriteFile(keys.path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return keys.Reload()
	}
	if reload("new read s4\nbroken") == nil {
		t.Fatal("a bad file was taken")
	}
	if keys.Find("s3") != removed || keys.Find("s4") != nil || removed.key.inForce.Err() != nil {
		t.Fatal("a bad file changed the keys")
	}
	if err := reload("new read s4\nnarrowed read s2 accounts=a\nsame read s1 # moved"); err != nil {
		t.Fatal(err)
	}
	if keys.Find("s1") != same || keys.Find("s2").Scope.Whole() || keys.Find("s3") != nil || keys.Find("s4") == nil {
		t.Errorf("got %+v", *keys.current.Load())
	}
	if same.key.inForce.Err() != nil || narrowed.key.inForce.Err() == nil || removed.key.inForce.Err() == nil {
		t.Error("the wrong keys have ended")
	}
}
