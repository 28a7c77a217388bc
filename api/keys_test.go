package api

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func readKeysFrom(t *testing.T, text string) (*Keys, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "keys")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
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
		"BOM and comment": byteOrderMark + "# keys\n" + clean,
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
			if keys.roleOf("hush#1") != admin || keys.roleOf("hush2") != read || len(keys.keys) != 2 {
				t.Errorf("got %+v", keys.keys)
			}
		})
	}
}

func TestKeysErrorsNameTheLineAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"# none yet\n":                      "has no key",
		"hush":                              "line 1: a key is three words",
		"\r\nops admin hush hush\r\n":       "line 2: a key is three words",
		"ops hush admin":                    "line 1: the second word must be a role",
		"ops anyone hush":                   "line 1: the second word must be a role",
		"NAME ROLE SECRET\nops admin hush":  "line 1: the second word must be a role",
		"ops admin hüsh":                    "line 1: the secret must be printable ASCII",
		`ops admin "hush"`:                  "line 1: the secret must not start",
		"ops admin #hush":                   "line 1: the secret must not start",
		"ops admin hush\n\nboard read hush": "line 3: the secret is the same as on line 1",
		strings.Repeat("# hush\n", 1<<20/6): "is over",
	} {
		_, err := readKeysFrom(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}
