package deploy

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/hotledger/hotledger/internal/testbed"
)

const (
	alerts  = "prometheus/alerts.yml"
	grafana = "grafana/hotledger.json"
)

func promtool(t *testing.T, arguments ...string) {
	t.Helper()
	if output, err := exec.Command(testbed.Need(t, "promtool"), arguments...).CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", arguments, err, output)
	}
}

func TestAlertsFireOnlyInTrouble(t *testing.T) {
	promtool(t, "check", "config", "--syntax-only", "prometheus/prometheus.yml")
	promtool(t, "test", "rules", "prometheus/alerts_test.yml")
}

func TestGrafanaQueriesParse(t *testing.T) {
	var rules []map[string]string
	for _, panel := range at(t, documents(t, grafana), "0.panels").([]any) {
		query := at(t, panel, "targets.0.expr").(string)
		rules = append(rules, map[string]string{
			"alert": at(t, panel, "title").(string),
			"expr":  strings.ReplaceAll(query, "$__rate_interval", "1m"),
		})
	}
	text, err := yaml.Marshal(map[string]any{"groups": []any{map[string]any{"name": "panels", "rules": rules}}})
	testbed.Must(t, err)
	file := filepath.Join(t.TempDir(), "panels.yml")
	testbed.Must(t, os.WriteFile(file, text, 0o600))
	promtool(t, "check", "rules", file)
}

func TestMetricsThatAreNamedExist(t *testing.T) {
	_, metrics := get(t, testbed.Serve(t).URL+"/metrics")
	const manual = "../docs/operations.md"
	for _, file := range []string{alerts, grafana, manual} {
		for _, name := range find(t, `\b((?:hotledger|process)_[a-z_]+)`, read(t, file)) {
			if !regexp.MustCompile(`\b` + name + `[ {]`).MatchString(metrics) {
				t.Errorf("%s: the service has no metric %s", file, name)
			}
		}
	}
	for _, label := range find(t, `(route="[^"]+")`, read(t, alerts)) {
		if !strings.Contains(metrics, label) {
			t.Errorf("%s: no series has %s", alerts, label)
		}
	}
	for _, name := range find(t, `# TYPE (hotledger_\w+)`, metrics) {
		if !strings.Contains(read(t, manual), name) {
			t.Errorf("%s does not list %s", manual, name)
		}
	}
}
